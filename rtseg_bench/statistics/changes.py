"""The traces behind a difference between two results."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.metrics.trace_score import TraceScore


class TraceChange(NamedTuple):
    id: str
    before: float
    after: float

    def __str__(self) -> str:
        return f"{self.id} ({self.before:.4f} to {self.after:.4f})"


def trace_values(metric: Metric, scores: Sequence[TraceScore]) -> dict[str, float]:
    """The metric of each trace alone, where it is defined, to four decimals."""
    values = zip(scores, metric.of_totals(metric.tallies(scores)).tolist(), strict=True)
    return {score.id: round(value, 4) for score, value in values if not math.isnan(value)}


def trace_changes(before: Mapping[str, float], after: Mapping[str, float]) -> list[TraceChange]:
    """The traces whose value moved, largest move first."""
    changes = [
        TraceChange(key, value, after[key])
        for key, value in before.items()
        if after.get(key, value) != value
    ]
    return sorted(changes, key=lambda change: -abs(change.after - change.before))
