"""Paired tests between results."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtseg_bench.core.errors import IncomparableError, InputError
from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.results.model import Result
from rtseg_bench.statistics.changes import TraceChange, trace_changes, trace_values
from rtseg_bench.statistics.paired import ALPHA, Sample, holm
from rtseg_bench.statistics.questions import question_tallies

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    a: Result
    b: Result
    metric: Metric
    a_value: float
    b_value: float
    p: float
    p_holm: float
    changes: list[TraceChange]
    """Largest first."""

    @property
    def verdict(self) -> str:
        if self.p_holm >= ALPHA:
            return "tie"
        better = self.metric.loss(self.b_value) < self.metric.loss(self.a_value)
        return "B is better" if better else "A is better"


def compare(
    baselines: Sequence[Result], others: Sequence[Result], metrics: Sequence[Metric]
) -> list[Comparison]:
    """Tests each pair on each metric that both have, and corrects for the number of tests."""
    tests = [
        test
        for a, b in _pairs(baselines, others)
        for metric in metrics
        if (test := _test(a, b, metric))
    ]
    if not tests:
        raise InputError(f"the results do not both have {' or '.join(m.name for m in metrics)}")
    adjusted = holm([test.p for test in tests])
    return [replace(test, p_holm=p) for test, p in zip(tests, adjusted, strict=True)]


def _pairs(baselines: Sequence[Result], others: Sequence[Result]) -> list[tuple[Result, Result]]:
    """Each other result is paired with the comparable baseline of its name, or else with all."""
    pairs = []
    for b in others:
        comparable = [a for a in baselines if a.signature == b.signature]
        pairs += [
            (a, b)
            for a in [a for a in comparable if a.identity.title == b.identity.title] or comparable
        ]
    paired = {b.benchmark.name for _, b in pairs}
    for b in others:
        if any(a.signature == b.signature for a in baselines):
            continue
        clashing = [a for a in baselines if a.benchmark.name == b.benchmark.name]
        if not pairs or (clashing and b.benchmark.name not in paired):
            a = (clashing or baselines)[0]
            raise IncomparableError(
                f"{a.title} on {a.benchmark.name} and {b.title} on {b.benchmark.name} cannot be"
                f" compared: {signature_difference(a.signature, b.signature)}"
            )
        log.info("Left out, with nothing to compare it to: %s on %s", b.title, b.benchmark.name)
    return pairs


def signature_difference(a: str, b: str) -> str:
    ours, theirs = (dict(part.split(":", 1) for part in side.split("|")) for side in (a, b))
    # Another limit means other traces, which is no news.
    differing = [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
    keys = [key for key in differing if key != "data" or "limit" not in differing]
    return "; ".join(
        f"the {key} setting differs"
        if key not in ours or key not in theirs
        else f"the {key} differs ({ours[key]} against {theirs[key]})"
        for key in keys
    )


def _test(a: Result, b: Result, metric: Metric) -> Comparison | None:
    a_value, b_value = metric.of(a.traces), metric.of(b.traces)
    if a_value is None or b_value is None:
        return None
    first, second = (Sample(metric, question_tallies(metric, side.traces)) for side in (a, b))
    p = first.p_value(second)
    changes = trace_changes(trace_values(metric, a.traces), trace_values(metric, b.traces))
    return Comparison(a, b, metric, a_value, b_value, p, p, changes)
