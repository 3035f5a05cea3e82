"""What a board is made from: saved results, scored again from their predictions."""

import logging
from collections.abc import Callable, Iterator, Sequence

from rtseg_bench.core.errors import InputError
from rtseg_bench.datasets.benchmark import Benchmark, load_benchmark
from rtseg_bench.evaluation.submissions import rescored
from rtseg_bench.results.board_entry import BoardEntry
from rtseg_bench.results.model import Result
from rtseg_bench.results.store import is_published, latest_results, read_source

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
    others = []
    for result in latest_results(result for results in found.values() for result in results):
        if id(result) in shipped:
            yield BoardEntry(result)
        else:
            gold_cache.fetch(result)
            others.append(result)
    for done, result in enumerate(others):
        progress("Scoring again", done, len(others))
        entry = _checked(result, gold_cache.fetch(result))
        if entry.doubt:
            _log.warning(
                "%s on %s is unranked: %s", result.title, result.benchmark.name, entry.doubt
            )
        yield entry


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
