"""Ranks in which systems that cannot be told apart are tied."""

from collections.abc import Sequence

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.statistics.paired import ALPHA, Sample, holm
from rtseg_bench.statistics.questions import question_tallies


def tied_ranks(metric: Metric, systems: Sequence[Sequence[TraceScore]]) -> list[int | None]:
    """A rank for each system's scores on the same traces; None where the metric is undefined.

    The best system left leads a tier, which runs down the table until the first system that is
    worse than the leader by the paired test, with Holm's correction over all those left.
    """
    losses = {
        index: metric.loss(value)
        for index, scores in enumerate(systems)
        if (value := metric.of(scores)) is not None
    }
    left = sorted(losses, key=losses.__getitem__)
    samples = {index: Sample(metric, question_tallies(metric, systems[index])) for index in left}
    ranks: list[int | None] = [None] * len(systems)
    while left:
        leader, *rest = left
        adjusted = holm([samples[leader].p_value(samples[index]) for index in rest])
        tied = next((place for place, p in enumerate(adjusted) if p < ALPHA), len(rest))
        for index in left[: tied + 1]:
            ranks[index] = len(losses) - len(left) + 1
        left = rest[tied:]
    return ranks
