"""What a plug-in says about a benchmark."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import GoldTrace


@dataclass(frozen=True)
class Card:
    """What a reader must know before trusting a score."""

    description: str = ""
    labelled_by: str = ""
    limits: str = ""
    source: str = ""
    licence: str = ""
    citation: str = ""


@dataclass(frozen=True)
class Reference:
    """What a person or a frontier model scores on a benchmark. It is shown, and never ranked."""

    name: str
    note: str
    signature: str
    metrics: dict[str, float | None]
    intervals: dict[str, tuple[float, float] | None]


@dataclass(frozen=True)
class BenchmarkSpec:
    """A benchmark by name. `load` runs only when the benchmark is used."""

    name: str
    load: Callable[[], Iterable[GoldTrace]]
    schema: Schema | None = None
    suites: tuple[str, ...] = ()
    card: Card = Card()
    evaluation_only: bool = False
    """True makes `train` and `sweep` refuse it."""
    text_hashes: Callable[[], Iterable[str]] | None = None
    """The `text_hash` of each trace, so that tuning on it can be traced without a download."""
    question_hashes: Callable[[], Iterable[str]] | None = None
    """The same for each question."""
    references: Callable[[], Iterable[Reference]] = tuple
    hide_text: bool = False
    """True keeps its traces out of a board's viewer unless the user asks for them."""
    human_gold: bool = False
    """True if people labelled it. A board opens with such benchmarks."""
    bibtex: tuple[str, ...] = ()
    """The entries to cite for it."""
