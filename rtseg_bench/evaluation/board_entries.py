"""What a board is made from: saved results, scored again from their predictions."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rtseg_bench.core.errors import InputError
from rtseg_bench.datasets.benchmark import Benchmark, load_benchmark
from rtseg_bench.evaluation.submissions import rescored
from rtseg_bench.results.board_entry import BoardEntry
from rtseg_bench.results.model import Result
from rtseg_bench.results.store import is_published, latest_results, read_source

_EARLIER_RUNS = 3

_log = logging.getLogger(__name__)


class GoldCache:
    """Loads each benchmark once. Any gold with a result's signature will do for that result."""

    def __init__(self) -> None:
        self.by_signature: dict[str, Benchmark] = {}
        self._loaded: dict[tuple[str, int | None, str], Benchmark | None] = {}

    def fetch(self, result: Result) -> Benchmark | None:
        """The result's gold, else what its source holds today; None if that cannot be read."""
        key = (result.benchmark.source, result.benchmark.limit, result.benchmark.encoding)
        if key not in self._loaded:
            try:
                self._loaded[key] = load_benchmark(*key)
            except (InputError, OSError) as error:
                _log.warning("No gold for %s: %s", result.benchmark.name, error)
                self._loaded[key] = None
        if (gold := self._loaded[key]) and result.is_scored_on(gold):
            self.by_signature[result.signature] = gold
        return self.by_signature.get(result.signature, gold)


def load_entries(
    sources: Sequence[str], gold_cache: GoldCache, progress: Callable[[str, int, int], None]
) -> Iterator[BoardEntry]:
    """Only the results that ship in the package are believed, so they need no download."""
    found = {source: read_source(source) for source in sources}
    shipped = {id(result) for source in filter(is_published, found) for result in found[source]}
    runs = defaultdict(list)
    for source, results in found.items():
        for result in results:
            runs[result.identity[:3]].append((source, result))
    latest = latest_results(result for results in found.values() for result in results)
    for result in latest:
        if id(result) not in shipped:
            gold_cache.fetch(result)
    for done, result in enumerate(latest):
        if id(result) in shipped:
            entry = BoardEntry(result, published=True)
        else:
            progress("Scoring again", done, len(latest))
            entry = _checked(result, gold_cache.fetch(result))
        if entry.doubt:
            _log.warning(
                "%s on %s is unranked: %s", result.title, result.benchmark.name, entry.doubt
            )
            yield entry
        else:
            earlier = _earlier(result, runs[result.identity[:3]])
            checked = [_checked(run, gold_cache.fetch(run)) for run in earlier]
            yield replace(entry, earlier=[each.result for each in checked if not each.doubt])


def _earlier(result: Result, runs: Sequence[tuple[str, Result]]) -> Iterator[Result]:
    """From each source, the newest runs of the same thing that predicted something else."""
    seen, taken = [_predictions(result)], Counter[str]()
    for source, run in sorted(runs, key=lambda each: each[1].created, reverse=True):
        if taken[source] < _EARLIER_RUNS and (predictions := _predictions(run)) not in seen:
            seen.append(predictions)
            taken[source] += 1
            when = f"{run.created:%Y-%m-%d %H:%M:%S}"
            yield run.model_copy(update={"qualifier": f"earlier: {source}, {when}"})


def _predictions(result: Result) -> object:
    return {trace.id: (trace.segments, trace.labels) for trace in result.traces}


def _checked(result: Result, gold: Benchmark | None) -> BoardEntry:
    if gold is None:
        return BoardEntry(result, "unchecked: the gold is not available")
    if not result.is_scored_on(gold):
        return BoardEntry(result, "unchecked: the gold or the scoring has changed")
    try:
        return BoardEntry(rescored(result, gold))
    except InputError as error:
        _log.warning("%s", error)
        return BoardEntry(result, "unchecked: the predictions do not fit the gold")
