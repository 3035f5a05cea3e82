"""The traces and labels behind a difference between two results."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rtseg_bench.metrics import labels
from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.metrics.matching import precision_recall_f1
from rtseg_bench.metrics.trace_score import TraceScore


class Change(NamedTuple):
    id: str
    """A trace's id, or a label."""
    before: float
    after: float

    def __str__(self) -> str:
        return f"{self.id} ({self.before:.4f} to {self.after:.4f})"


def trace_values(metric: Metric, scores: Sequence[TraceScore]) -> dict[str, float]:
    """The metric of each trace alone, where it is defined, to four decimals."""
    values = zip(scores, metric.of_totals(metric.tallies(scores)).tolist(), strict=True)
    return {score.id: round(value, 4) for score, value in values if not math.isnan(value)}


def label_scores(scores: Sequence[TraceScore]) -> dict[str, tuple[float, float, float]]:
    """Precision, recall and F1 over characters, for each label in the gold."""
    names, [counts] = labels.tallies([[cell for s in scores for cell in s.confusion or ()]])
    return {
        name: precision_recall_f1(*tally)
        for name, tally in zip(names, counts.T.tolist(), strict=True)
    }


def label_values(scores: Sequence[TraceScore]) -> dict[str, float]:
    """Each label's F1, to four decimals."""
    return {label: round(f1, 4) for label, (_, _, f1) in label_scores(scores).items()}


def changes(before: Mapping[str, float], after: Mapping[str, float]) -> list[Change]:
    """The values that moved, largest move first."""
    moved = [
        Change(key, value, after[key])
        for key, value in before.items()
        if after.get(key, value) != value
    ]
    return sorted(moved, key=lambda change: -abs(change.after - change.before))
