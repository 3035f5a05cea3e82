"""What a plug-in says about a segmenter, and what the harness gives it."""

import pkgutil
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import GoldTrace, Segment, Trace
from rtseg_bench.plugins.cache import OutputCache

Function = TypeVar("Function", bound=Callable[..., Any])


class Options(BaseModel):
    """Subclass this with a typed field for each option. Unknown keys are refused."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, protected_namespaces=(), defer_build=True
    )


class TrainedOptions(Options):
    """The options of a trainable segmenter.

    Users give the folder that `train` wrote. The factory is given the part of it that one call
    of the trainer filled.
    """

    weights: Path | None = Field(None, description="Folder written by `rtseg-bench train`")


@dataclass(frozen=True)
class ModelInfo:
    """The neural model behind a segmenter, as saved with its results."""

    name: str
    revision: str
    dtype: str
    device: str


@dataclass
class Context:
    """The harness's services to a segmenter."""

    cache: OutputCache = field(default_factory=OutputCache)
    counts: Counter[str] = field(default_factory=Counter)
    """Events worth saving with the result, such as truncated inputs."""
    loading_seconds: float = 0.0

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Wrap lazy imports and the loading of weights: their time is reported apart."""
        started, before = time.perf_counter(), self.loading_seconds
        try:
            yield
        finally:
            self.loading_seconds = before + time.perf_counter() - started


class Segmenter(ABC):
    """Cuts traces. A trace's segments must not depend on the rest of its batch."""

    schema: Schema | None = None
    """Set this where the labels depend on the options; it overrides the declared schema."""
    model: ModelInfo | None = None
    batch_characters = 50_000
    """About how much text the harness hands over at once."""

    @abstractmethod
    def segment(self, traces: Sequence[Trace]) -> Sequence[Sequence[Segment]]:
        """One list of segments for each trace.

        Raise InputError for a fault in the options or the model, which ends the run. Any other
        exception fails only the traces that raise it when tried alone.
        """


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


def imported(target: Function | str) -> Function:
    return pkgutil.resolve_name(target) if isinstance(target, str) else target
