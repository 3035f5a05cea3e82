"""Each group's means, and the tests between groups."""

import math
import re
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rtseg_bench.corpus.analysis.counts import PARTS, widened
from rtseg_bench.corpus.analysis.measures import Measure, measures
from rtseg_bench.corpus.analysis.table import NO_VALUE, Table
from rtseg_bench.statistics.bootstrap import Interval
from rtseg_bench.statistics.groups import Group, differences
from rtseg_bench.statistics.paired import ALPHA, holm


class Estimate(NamedTuple):
    value: float
    """NaN if no trace of the group has one."""
    interval: Interval | None


@dataclass(frozen=True)
class GroupSummary:
    name: str
    traces: int
    questions: int
    failed: int
    profile: dict[str, np.ndarray]
    """Each label's mean share of each tenth of a trace."""
    estimates: dict[Measure, Estimate] = field(default_factory=dict)


@dataclass(frozen=True)
class Difference:
    field: str
    a: str
    b: str
    measure: Measure
    paired: bool
    questions: int
    difference: float
    low: float
    high: float
    p: float
    p_holm: float = 1.0

    @property
    def significant(self) -> bool:
        return self.p_holm < ALPHA


def summarise_groups(table: Table) -> dict[str, list[GroupSummary]]:
    """By field."""
    questions = np.asarray(table.questions)
    summaries: dict[str, list[GroupSummary]] = {name: [] for name in table.members}
    members = []
    for name, own in summaries.items():
        for group, rows in _in_order(table.members[name]).items():
            sums = widened(table.profiles[name, group], (len(table.labels), PARTS))
            profile = dict(zip(table.labels, sums / len(rows), strict=True))
            asked, failed = len(np.unique(questions[rows])), table.failed[name, group]
            own.append(GroupSummary(group, len(rows), asked, failed, profile))
            members.append((own[-1], rows))
    for names, values in measures(table):
        bounds = (0, 1 if names[0].is_fraction else math.inf)
        for summary, rows in members:
            estimates = Group(values[rows], questions[rows]).estimates(bounds)
            summary.estimates.update(zip(names, map(Estimate._make, estimates), strict=True))
    return summaries


def compare_groups(table: Table) -> list[Difference]:
    """Every two groups of a field on every measure, least p first, corrected as one family."""
    questions, found = np.asarray(table.questions), []
    members = {name: _in_order(groups) for name, groups in table.members.items()}
    for names, values in measures(table):
        for name, own in members.items():
            groups = {
                group: Group(values[rows], questions[rows])
                for group, rows in own.items()
                if group != NO_VALUE
            }
            for a, b in combinations(groups, 2):
                paired, *columns = differences(groups[a], groups[b])
                found += [
                    Difference(name, a, b, measure, paired, int(asked), gap, low, high, p)
                    for measure, (asked, gap, low, high, p) in zip(
                        names, np.column_stack(columns).tolist(), strict=True
                    )
                    if not math.isnan(p)
                ]
    found.sort(key=lambda test: test.p)
    adjusted = holm([test.p for test in found])
    return [replace(test, p_holm=p) for test, p in zip(found, adjusted, strict=True)]


def _in_order(groups: dict[str, list[int]]) -> dict[str, np.ndarray]:
    """step-2 comes before step-10, and traces without a value last."""

    def key(name: str) -> tuple[bool, str]:
        return name == NO_VALUE, re.sub(r"(?<![.\d])\d+", lambda n: n[0].zfill(20), name)

    return {name: np.array(groups[name]) for name in sorted(groups, key=key)}
