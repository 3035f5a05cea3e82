"""What a plug-in says about a segmenter, and what the harness gives it."""

import pkgutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import GoldTrace, Prediction, Segment, Span, Trace
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.plugins.options import Options
from rtseg_bench.plugins.streaming import Streaming

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class ModelInfo:
    """The neural model behind a segmenter, as saved with its results.

    A model behind a server needs only a name.
    """

    name: str
    revision: str | None = None
    dtype: str | None = None
    device: str | None = None

    def __str__(self) -> str:
        revision = f" at {self.revision[:12]}" if self.revision else ""
        dtype = f", {self.dtype}" if self.dtype else ""
        return f"{self.name}{revision}{dtype} on {self.device or 'a server'}"


class Member(Protocol):
    """A segmenter inside another. Its answers are checked, as those of a run are."""

    @property
    def schema(self) -> Schema | None: ...

    @property
    def streaming(self) -> Streaming | None: ...

    def segment(self, traces: Sequence[Trace]) -> list[Sequence[Segment]]:
        """Raises if any trace fails."""

    def label(
        self, traces: Sequence[Trace], spans: Sequence[Sequence[Span]]
    ) -> list[list[str | None]]:
        """Raises if any trace fails."""

    def predict(self, traces: Sequence[Trace]) -> list[Prediction]:
        """As `segment`, but a trace that fails gets a prediction with an `error`."""


@dataclass
class Context:
    """The harness's services to a segmenter. Its members share the cache, counts and clock."""

    cache: OutputCache = field(default_factory=OutputCache)
    counts: Counter[str] = field(default_factory=Counter)
    """Events worth saving with the result, such as truncated inputs."""
    loading_seconds: float = 0.0
    outermost: "Context | None" = None
    build_member: Callable[["str | SegmenterSpec", Mapping[str, Any]], Member] | None = None

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Wrap lazy imports and the loading of weights: their time is reported apart."""
        clock = self.outermost or self
        started, before = time.perf_counter(), clock.loading_seconds
        try:
            yield
        finally:
            clock.loading_seconds = before + time.perf_counter() - started

    def segmenter(
        self, name: "str | SegmenterSpec", options: Mapping[str, Any] | None = None
    ) -> Member:
        """Build a member. The result inherits its models, tuning and training."""
        if self.build_member is None:
            raise InputError("only the context that the harness gives can build a member")
        return self.build_member(name, options or {})


class NoLabelMethodError(NotImplementedError):
    """The segmenter labels only its own segments."""


class Segmenter:
    """Cuts traces, labels given spans, or both. No answer may depend on the rest of its batch."""

    schema: Schema | None = None
    """Set this where the labels depend on the options; it overrides the declared schema."""
    model: ModelInfo | None = None
    tuned_on: Sequence[str] = ()
    """Benchmarks or gold files that it learns from as it is built, such as few-shot examples.
    They count as tuning whatever the user states, and a run resumes only while they are unchanged.
    """
    batch_characters = 50_000
    """About how much text the harness hands over at once."""
    streaming: Streaming | None = None
    """Set this, or define it as a method, where it depends on the options or on members."""

    def segment(self, traces: Sequence[Trace]) -> Iterable[Sequence[Segment] | BaseException]:
        """For each trace, in order, its segments or the exception that fails it.

        Raise InputError for a fault in the options or the model, which ends the run. After any
        other exception, each trace of the batch is tried alone.
        """
        raise InputError(f"{type(self).__name__} finds no boundaries itself; give --boundaries")

    def label(
        self, traces: Sequence[Trace], spans: Sequence[Sequence[Span]]
    ) -> Iterable[Sequence[str | None] | BaseException]:
        """For each trace, a label for each of its spans, or the exception that fails it.

        Without this method a span takes the label that `segment` gives to most of it.
        """
        raise NoLabelMethodError


Factory = Callable[[Any, Context], Segmenter]
"""(options, context) -> segmenter"""
Trainer = Callable[[Any, Context, Sequence[GoldTrace], Schema | None, Path], None]
"""(options, context, gold, the gold's schema, an empty folder to write the weights into)"""


@dataclass(frozen=True)
class SegmenterSpec:
    """A segmenter by name. `factory` and `trainer` may be "module:name", imported on use."""

    name: str
    factory: Factory | str
    options: type[Options] = Options
    schema: Schema | None = None
    description: str = ""
    tuned_on: tuple[str, ...] | None = None
    """Benchmarks or suites that its settings were chosen on: () for none, None for unstated."""
    search_space: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The option values that `sweep` tries unless told otherwise."""
    trainer: Trainer | str | None = None
    weights: Path | None = None
    """The shipped output of `train`, used unless the `weights` option names another."""
    recommended: bool = False
    """Whether `segment` takes it for its schema when no segmenter is named."""
    developed_on: tuple[str, ...] = ()
    """Benchmarks or suites whose scores or errors shaped its design. Its rows there are marked."""
    control: bool = False
    """Whether it cuts by chance, as the line that plots compare others with."""
    streaming: Streaming | None = None
    """Which boundaries are final in a growing text. Without it, the whole trace is needed."""


def imported(target: Function | str) -> Function:
    return pkgutil.resolve_name(target) if isinstance(target, str) else target
