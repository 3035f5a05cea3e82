"""Holding current results against a baseline."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from rtseg_bench.metrics.catalogue import metric_named
from rtseg_bench.results.comparison import signature_difference
from rtseg_bench.results.gate.baseline import BaselineEntry
from rtseg_bench.results.gate.tolerances import MODEL_TOLERANCES
from rtseg_bench.statistics.changes import changes

Status = Literal["passed", "improved", "failed", "incomparable"]
_ROUNDING = 1e-9
_NAMED = 5


@dataclass(frozen=True)
class Finding:
    segmenter: str
    benchmark: str
    subject: str
    """A metric, or "result" for a fault of the result as a whole."""
    status: Status
    message: str


def judge(
    baseline: Sequence[BaselineEntry],
    matches: Sequence[BaselineEntry | None],
    tolerances: Mapping[str, float],
    *,
    two_sided: bool = False,
) -> list[list[Finding]]:
    """For each result in the baseline, against its match. `two_sided` fails improvements too."""
    findings = []
    rows = Counter((entry.title, entry.benchmark) for entry in baseline)
    for before, after in zip(baseline, matches, strict=True):
        title, benchmark = before.title, before.benchmark
        if rows[title, benchmark] > 1:
            title, benchmark = f"{title} ({before.origin})", f"{before.gold} ({before.signature})"
        found = _judge_one(before, after, tolerances, two_sided)
        findings.append([Finding(title, benchmark, *each) for each in found])
    return findings


def exit_code(findings: Sequence[Finding]) -> int:
    statuses = {finding.status for finding in findings}
    return 3 if "incomparable" in statuses else int("failed" in statuses)


def _judge_one(
    before: BaselineEntry,
    after: BaselineEntry | None,
    tolerances: Mapping[str, float],
    two_sided: bool,
) -> Iterator[tuple[str, Status, str]]:
    if after is None:
        yield "result", "failed", "missing from the current results"
    elif after.signature != before.signature:
        yield "result", "incomparable", signature_difference(before.signature, after.signature)
    elif after.failed:
        yield "result", "failed", f"incomplete: it failed on {_some(after.failed)}"
    elif before.failed:
        yield "result", "incomparable", f"the baseline failed on {_some(before.failed)}"
    else:
        defaults = MODEL_TOLERANCES if before.uses_model or after.uses_model else {}
        for name in before.metrics:
            allowed = tolerances.get(name, defaults.get(name, 0.0))
            yield name, *_judge_metric(name, before, after, allowed, two_sided)


def _judge_metric(
    name: str, before: BaselineEntry, after: BaselineEntry, allowed: float, two_sided: bool
) -> tuple[Status, str]:
    old, new = before.metrics[name], after.metrics.get(name)
    if new is None:
        return "failed", f"was {old:.4f}, and is now null"
    message = f"{old:.4f} to {new:.4f} ({new - old:+.2g}; allowed {allowed:g})"
    metric = metric_named(name)
    worse_by = abs(new - old) if two_sided else metric.loss(new) - metric.loss(old)
    if abs(worse_by) <= allowed + _ROUNDING:
        return "passed", message
    if worse_by < 0:
        return "improved", message
    traces = changes(before.values_of(name), after.values_of(name))
    if causes := [str(c) for c in traces if (c.after - c.before) * (new - old) > 0]:
        message += f", from {_some(causes)}"
    if metric.pooled and (labels := changes(before.labels, after.labels)):
        message += f"; F1 moved for {_some([*map(str, labels)])}"
    return "failed", message


def _some(items: Sequence[str]) -> str:
    more = len(items) - _NAMED
    return ", ".join(items[:_NAMED]) + (f" and {more} more" if more > 0 else "")
