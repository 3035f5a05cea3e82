"""Paired tests between results."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rtseg_bench.core.errors import IncomparableError, InputError
from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.results.model import Result
from rtseg_bench.statistics.bootstrap import Interval, difference_interval
from rtseg_bench.statistics.changes import Change, changes, label_values, trace_values
from rtseg_bench.statistics.paired import ALPHA, Sample, holm
from rtseg_bench.statistics.questions import question_tallies

log = logging.getLogger(__name__)

Group = tuple[str, str]
"""A `meta` field and one of its values."""


@dataclass(frozen=True)
class Comparison:
    a: Result
    b: Result
    metric: Metric
    group: Group | None
    a_value: float
    b_value: float
    interval: Interval | None
    """For B less A."""
    p: float
    p_holm: float
    traces: list[Change]
    """Largest first."""
    labels: list[Change]
    """Of each label's F1, for a label metric."""

    @property
    def verdict(self) -> str:
        if self.p_holm >= ALPHA:
            return "tie"
        better = self.metric.loss(self.b_value) < self.metric.loss(self.a_value)
        return "B is better" if better else "A is better"


def compare(
    baselines: Sequence[Result],
    others: Sequence[Result],
    metrics: Sequence[Metric],
    by: Sequence[str] = (),
) -> list[Comparison]:
    """Tests each pair on each metric that both have, and corrects for the number of tests."""
    tests = [
        test
        for a, b in _pairs(baselines, others)
        for metric in metrics
        for group, ids in _groups(a, b, by)
        if (test := _test(a, b, metric, group, ids))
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


def _groups(a: Result, b: Result, by: Sequence[str]) -> Iterator[tuple[Group | None, set[str]]]:
    """The ids of all traces, then of each group. The signature allows the two `meta` to differ."""
    metas = {trace.id: trace.meta for trace in a.traces}
    yield None, set(metas)
    for field in dict.fromkeys(by):
        groups: dict[str, set[str]] = {}
        for trace in b.traces:
            value = (metas.get(trace.id, {}) | trace.meta).get(field, "(none)")
            groups.setdefault(str(value), set()).add(trace.id)
        yield from (((field, name), groups[name]) for name in sorted(groups))


def _test(
    a: Result, b: Result, metric: Metric, group: Group | None, ids: set[str]
) -> Comparison | None:
    old, new = ([trace for trace in side.traces if trace.id in ids] for side in (a, b))
    a_value, b_value = metric.of(old), metric.of(new)
    if a_value is None or b_value is None:
        return None
    first, second = question_tallies(metric, old), question_tallies(metric, new)
    p = Sample(metric, first).p_value(Sample(metric, second))
    interval = difference_interval(metric, first, second)
    traces = changes(trace_values(metric, old), trace_values(metric, new))
    labels = changes(label_values(old), label_values(new)) if metric.pooled else []
    return Comparison(a, b, metric, group, a_value, b_value, interval, p, p, traces, labels)
