"""Every metric: its name, its direction, and how traces add up to it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rtseg_bench.core.errors import InputError, unknown_name
from rtseg_bench.metrics import labels
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.plugins.metric import MetricSpec
from rtseg_bench.plugins.registry import installed


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    best: float = 1.0
    """Values nearer this are better."""
    bounds: tuple[float, float] = (0.0, 1.0)
    pooled: Callable[[np.ndarray], np.ndarray] | None = None
    """The measure of summed label tallies; None for a mean over traces."""

    def loss(self, value: float) -> float:
        """How far `value` is from the best: lower is better, for every metric."""
        return abs(value - self.best)

    def tallies(self, scores: Sequence[TraceScore]) -> np.ndarray:
        """A row for each trace, such that any sum of rows gives the metric of those traces."""
        if self.pooled:
            _, counts = labels.tallies([score.confusion or () for score in scores])
            return counts.reshape(len(scores), 3 * counts.shape[-1])
        values = [score.values.get(self.name) for score in scores]
        return np.array([(value or 0.0, value is not None) for value in values]).reshape(-1, 2)

    def of_totals(self, totals: np.ndarray) -> np.ndarray:
        """The metric of summed tallies, along the last axis; NaN where it is undefined."""
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.pooled:
                return self.pooled(totals.reshape(*totals.shape[:-1], 3, totals.shape[-1] // 3))
            return np.where(totals[..., 1] > 0, totals[..., 0] / totals[..., 1], np.nan)

    def of(self, scores: Sequence[TraceScore]) -> float | None:
        value = float(self.of_totals(self.tallies(scores).sum(0)))
        return None if math.isnan(value) else value


METRICS = {
    metric.name: metric
    for metric in (
        Metric("boundary_precision", "P"),
        Metric("boundary_recall", "R"),
        Metric("boundary_f1", "F1"),
        Metric("pk", "Pk", best=0),
        Metric("windowdiff", "WindowDiff", best=0),
        Metric("boundary_similarity", "B"),
        Metric("segment_iou", "IoU"),
        Metric("segment_ratio", "Ratio", bounds=(0, math.inf)),
        Metric("label_accuracy", "Accuracy", pooled=labels.accuracy),
        Metric("label_kappa", "Kappa", bounds=(-1, 1), pooled=labels.kappa),
        Metric("label_macro_f1", "Macro-F1", pooled=labels.macro_f1),
    )
}
MAIN_METRIC = "boundary_f1"


def plug_in_metrics() -> list[MetricSpec]:
    index = installed().metrics
    if taken := index.declarations.keys() & METRICS.keys():
        raise InputError(f"a plug-in declares the metric {min(taken)!r}, which is built in")
    return [index.get(name) for name in index.declarations]


def all_metrics() -> dict[str, Metric]:
    """The built-in metrics, then the plug-ins'."""
    return METRICS | {
        spec.name: Metric(spec.name, spec.name, spec.best, spec.bounds)
        for spec in plug_in_metrics()
    }


def metric_named(name: str) -> Metric:
    """A metric by its name or its column title."""
    for metric in all_metrics().values():
        if name.casefold() in (metric.name.casefold(), metric.title.casefold()):
            return metric
    raise unknown_name("metric", name, all_metrics())
