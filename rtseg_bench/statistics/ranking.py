"""Ranks that only a significant difference can lower."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.statistics.paired import ALPHA, Sample
from rtseg_bench.statistics.questions import SEED, question_tallies

_DRAWS = 384
_UNCLEAR = range(2, 46)
"""If p is ALPHA, the count of extreme draws leaves this range at either end once in ten million."""


def tied_ranks(metric: Metric, systems: Sequence[Sequence[TraceScore]]) -> list[int | None]:
    """One more than the number of systems that are better by the paired test of the two alone.

    Each system has its scores on the same traces. None where the metric is undefined.
    """
    tallies = [question_tallies(metric, scores) for scores in systems]
    losses = [_loss(metric, own.sum(0)) for own in tallies]
    order = sorted(np.flatnonzero(~np.isnan(losses)), key=lambda index: float(losses[index]))
    ranks: list[int | None] = [None] * len(systems)
    if not order:
        return ranks
    # Most pairs are far from the threshold. A few draws settle those, many times as fast.
    stacked = np.stack([tallies[index] for index in order])
    swapped = np.random.default_rng(SEED).integers(2, size=(_DRAWS, stacked.shape[1])) @ stacked
    kept = stacked.sum(1, keepdims=True) - swapped
    sample = cache(lambda place: Sample(metric, stacked[place]))
    for place, index in enumerate(order):
        gaps = np.abs(
            _loss(metric, kept[:place] + swapped[place])
            - _loss(metric, kept[place] + swapped[:place])
        )
        seen = losses[index] - np.array([losses[other] for other in order[:place]])
        extreme = (~(gaps < seen[:, None] - 1e-12)).sum(1).tolist()
        ranks[index] = 1 + sum(
            sample(other).p_value(sample(place)) < ALPHA
            if count in _UNCLEAR
            else count < _UNCLEAR.start
            for other, count in enumerate(extreme)
        )
    return ranks


def _loss(metric: Metric, totals: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(metric.of_totals(totals) - metric.best))
