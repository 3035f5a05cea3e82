"""A benchmark, loaded and checked."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from rtseg_bench.core.errors import PLUG_IN_ERRORS, InputError, describe
from rtseg_bench.core.hashing import digest, trace_hashes
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import GoldTrace
from rtseg_bench.formats.gold import read_gold_and_schema, validate_gold
from rtseg_bench.formats.records import DEFAULT_ENCODING
from rtseg_bench.plugins.benchmark import BenchmarkSpec, Card
from rtseg_bench.plugins.registry import installed

DEFAULT_SUITE = "starter"
DEFAULT_TOLERANCE = 3
SCORING_VERSION = 1
"""Rises whenever a change to the scoring rules can move a number."""


@dataclass(frozen=True)
class Benchmark:
    name: str
    source: str
    """What to give --benchmark to load it again."""
    all_traces: Sequence[GoldTrace] = field(repr=False)
    schema: Schema | None
    card: Card = field(default=Card(), repr=False)
    limit: int | None = None
    encoding: str = DEFAULT_ENCODING
    location: str | None = None
    """For a gold file, a hash of where it lies: one relative path can mean several files."""

    @property
    def traces(self) -> Sequence[GoldTrace]:
        return self.all_traces[: self.limit]

    @cached_property
    def data_hash(self) -> str:
        """Covers all that can move a score, and not names, order or `meta`."""
        traces = sorted(
            digest(
                gold.trace.id,
                gold.trace.text,
                gold.trace.question or None,
                sorted(digest([span[:3] for span in own]) for own in gold.annotations.values()),
            )
            for gold in self.traces
        )
        return digest(traces, self.schema and self.schema.labels)

    @cached_property
    def hashes(self) -> set[str]:
        """Of the traces' texts and questions."""
        return {each for gold in self.traces for each in trace_hashes(gold.trace)}

    def signature(self, tolerance: int, *, gold_boundaries: bool = False) -> str:
        """Two results can be compared exactly when their signatures are equal."""
        return (
            f"data:{self.data_hash[:16]}|scoring:{SCORING_VERSION}"
            f"|tolerance:{tolerance}|limit:{self.limit or 'none'}"
        ) + "|boundaries:gold" * gold_boundaries


def expand_suites(names: Iterable[str | Path]) -> list[str]:
    """The benchmarks and gold files that the names stand for, each once."""
    suites = installed().suites()
    return list(dict.fromkeys(one for name in map(str, names) for one in suites.get(name, [name])))


def load_benchmarks(
    names: Iterable[str | Path], limit: int | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Benchmark]:
    loaded = [load_benchmark(name, limit, encoding) for name in expand_suites(names)]
    uses = Counter(benchmark.name for benchmark in loaded)
    # Files such as dev/gold.jsonl and test/gold.jsonl must not pass for one benchmark.
    return [replace(each, name=each.source) if uses[each.name] > 1 else each for each in loaded]


def load_benchmark(
    name: str | Path, limit: int | None = None, encoding: str = DEFAULT_ENCODING
) -> Benchmark:
    """A registered benchmark or a gold file; with `limit`, only its first traces."""
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be at least 1, not {limit}")
    name = str(name)
    if spec := _spec(name):
        traces, schema = _load(spec)
    else:
        traces, schema = read_gold_and_schema(Path(name), encoding)
    card = spec.card if spec else Card(description="A gold file.")
    title = name if spec else Path(name.removesuffix(".gz")).stem
    limit = limit if limit and limit < len(traces) else None
    location = None if spec else digest(str(Path(name).resolve()))[:12]
    return Benchmark(title, name, traces, schema, card, limit, encoding, location)


def hashes_in(names: Iterable[str], encoding: str = DEFAULT_ENCODING) -> set[str]:
    """The hashes of the texts and questions in benchmarks, suites or gold files."""
    hashes: set[str] = set()
    for name in expand_suites(names):
        spec = _spec(name)
        if spec and spec.text_hashes and spec.question_hashes:
            hashes.update(spec.text_hashes(), spec.question_hashes())
        else:
            hashes |= load_benchmark(name, encoding=encoding).hashes
    return hashes


def _spec(name: str) -> BenchmarkSpec | None:
    """None for what can only be a path."""
    registry, path = installed(), Path(name)
    if members := registry.suites().get(name):
        raise InputError(f"{name!r} is a suite; name one of {', '.join(members)}")
    if name not in registry.benchmarks.declarations and (
        path.exists() or path.suffix or path.name != name
    ):
        return None
    return registry.benchmarks.get(name, also_known=registry.suites())


def _load(spec: BenchmarkSpec) -> tuple[list[GoldTrace], Schema | None]:
    try:
        with redirect_stdout(sys.stderr):
            placed = [(f"{spec.name}, trace {gold.trace.id!r}", gold) for gold in spec.load()]
    except PLUG_IN_ERRORS as error:
        raise InputError(f"cannot load the benchmark {spec.name}: {describe(error)}") from error
    return validate_gold(placed, spec.schema, spec.name)
