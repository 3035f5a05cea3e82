"""What a plug-in says about a metric."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rtseg_bench.core.traces import Segment


@dataclass(frozen=True)
class MetricSpec:
    """A measure of one trace, averaged over its annotators and then over traces."""

    name: str
    measure: Callable[[str, Sequence[Segment], Sequence[Segment]], float | None]
    """(text, gold segments, predicted segments) -> the value, or None where it is undefined"""
    best: float = 1.0
    """Values nearer this are better."""
    bounds: tuple[float, float] = (-math.inf, math.inf)

    def __post_init__(self) -> None:
        if not (self.name.isidentifier() and math.isfinite(self.best)):
            raise ValueError(f"the metric {self.name!r} needs a one-word name and a finite `best`")
