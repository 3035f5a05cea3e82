"""A leaderboard, before it takes any format: a ranked table for each signature."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rtseg_bench.core.hashing import digest
from rtseg_bench.datasets.benchmark import DEFAULT_SUITE, DEFAULT_TOLERANCE, expand_suites
from rtseg_bench.metrics.catalogue import Metric, all_metrics
from rtseg_bench.report.board.timing import Timing, timing_of
from rtseg_bench.report.plain_text import number
from rtseg_bench.report.references import reference_rows
from rtseg_bench.results.board_entry import BoardEntry
from rtseg_bench.results.model import BenchmarkInfo, Result
from rtseg_bench.statistics.bootstrap import Estimates
from rtseg_bench.statistics.ranking import tied_ranks

_HEADLINE = (
    "boundary_precision",
    "boundary_recall",
    "boundary_f1",
    "pk",
    "windowdiff",
    "label_kappa",
)


def steady(value: float) -> float:
    """Without the last digits, which differ between machines and could tip a rounding."""
    return round(value, 9) + 0.0


@dataclass(frozen=True)
class Row:
    title: str
    estimates: Estimates
    note: str = ""
    result: Result | None = None
    """None for a reference row, such as the annotators'."""
    checked: bool = True
    timing: Timing | None = None
    rank: int | None = None
    tied: bool = False

    @property
    def place(self) -> str:
        return "" if self.rank is None else f"{'=' * self.tied}{self.rank}"

    @property
    def unranked(self) -> bool:
        return self.result is not None and self.rank is None

    def value(self, metric: Metric) -> float | None:
        value = self.estimates.metrics.get(metric.name)
        return None if value is None else steady(value)

    def interval(self, metric: Metric) -> tuple[float, float] | None:
        ends = self.estimates.intervals.get(metric.name)
        return ends and (steady(ends[0]), steady(ends[1]))

    def loss(self, metric: Metric) -> float:
        value = self.value(metric)
        return math.inf if value is None else steady(metric.loss(value))

    def value_text(self, metric: Metric) -> str:
        return number(self.value(metric), 3)

    def interval_text(self, metric: Metric) -> str:
        ends = self.interval(metric)
        return f"[{ends[0]:.3f}, {ends[1]:.3f}]" if ends else ""

    @property
    def seconds_text(self) -> str:
        """Two significant digits, never an exponent."""
        if not self.timing:
            return "-"
        seconds = float(f"{self.timing.seconds:.2g}")
        return number(seconds, max(0, 1 - math.floor(math.log10(seconds))))


class Breakdown(NamedTuple):
    field: str
    sizes: dict[str, int]
    """The number of traces in each group."""
    rows: list[list[Row]]
    """For each segmenter, a row for each group."""


@dataclass(frozen=True)
class Table:
    title: str
    slug: str
    """Safe in a file name and in a URL."""
    signature: str
    benchmark: BenchmarkInfo
    traces: int
    rows: list[Row]
    breakdowns: list[Breakdown]

    @cached_property
    def metrics(self) -> list[Metric]:
        return [
            m for m in all_metrics().values() if any(row.value(m) is not None for row in self.rows)
        ]

    @property
    def is_smoke_test(self) -> bool:
        return self.benchmark.name in expand_suites([DEFAULT_SUITE])

    @property
    def checked_results(self) -> list[Result]:
        return [row.result for row in self.rows if row.result and row.checked]


@dataclass(frozen=True)
class Board:
    metric: Metric
    tables: list[Table]

    def headline_metrics(self, table: Table) -> list[Metric]:
        """For formats with little room: the ranking metric, then the usual ones."""
        usual = [m for m in table.metrics if m.name in _HEADLINE and m != self.metric]
        return [self.metric, *usual]

    @cached_property
    def overview(self) -> list[tuple[str, list[Row | None]]]:
        """Each segmenter's row in every table, in the order of the first table that has it."""
        lines: dict[tuple[str, bool], list[Row | None]] = {}
        for column, table in enumerate(self.tables):
            for row in table.rows:
                key = (row.title, row.result is None)
                lines.setdefault(key, [None] * len(self.tables))[column] = row
        annotators_first = sorted(lines.items(), key=lambda line: not line[0][1])
        return [(title, rows) for (title, _), rows in annotators_first]


def make_board(entries: Sequence[BoardEntry], metric: Metric, by: Sequence[str] = ()) -> Board:
    groups: dict[str, list[BoardEntry]] = {}
    for entry in sorted(entries, key=_authority):
        groups.setdefault(entry.result.signature, []).append(entry)
    checked = [entry.result for entry in entries if not entry.doubt]
    titles = Counter(_title(group[0].result).casefold() for group in groups.values())
    sources = Counter(_title(g[0].result, g[0].result.benchmark.source) for g in groups.values())
    tables = []
    for signature, group in groups.items():
        first, rows = group[0].result, _rows(group, metric, checked)
        title = _title(first)
        if titles[title.casefold()] > 1:
            title = _title(first, first.benchmark.source)
            if sources[title] > 1:
                title += f" (version {digest(signature)[:6]})"
        slug = re.sub(r"[^a-z0-9]+", "-", title.lower())[:40].strip("-")
        slug = slug if slug == title else f"{slug}-{digest(signature)[:6]}".lstrip("-")
        breakdowns = [found for field in dict.fromkeys(by) if (found := _breakdown(rows, field))]
        tables.append(
            Table(title, slug, signature, first.benchmark, len(first.traces), rows, breakdowns)
        )
    return Board(metric, sorted(tables, key=lambda table: (table.is_smoke_test, table.title)))


def _authority(entry: BoardEntry) -> tuple[bool, bool, str]:
    """A table's name and card come from its first entry: a benchmark's, not a bare copy's."""
    return bool(entry.doubt), not entry.result.benchmark.card.labelled_by, entry.result.title


def _title(result: Result, name: str | None = None) -> str:
    limit = result.benchmark.limit
    remarks = [f"first {limit}"] if limit else []
    remarks += [f"tolerance {result.tolerance}"] if result.tolerance != DEFAULT_TOLERANCE else []
    remarks += ["gold boundaries"] if result.gold_boundaries else []
    return (name or result.benchmark.name) + (f" ({', '.join(remarks)})" if remarks else "")


def _rows(group: Sequence[BoardEntry], metric: Metric, checked: Sequence[Result]) -> list[Row]:
    """Best first, with the reference rows where their score puts them, and the unranked last."""
    rows = [
        Row(
            entry.result.title,
            entry.result,
            entry.doubt or entry.result.note,
            entry.result,
            checked=not entry.doubt,
            timing=None if entry.doubt else timing_of(entry.result, checked),
        )
        for entry in group
    ]
    rows = list(_ranked(sorted(rows, key=lambda row: (row.loss(metric), row.title)), metric))
    if not group[0].doubt:
        rows += [Row(*reference) for reference in reference_rows(group[0].result)]
    return sorted(rows, key=lambda row: (row.unranked, row.loss(metric)))


def _ranked(rows: Sequence[Row], metric: Metric) -> Iterable[Row]:
    contenders = {
        index: row.result.traces
        for index, row in enumerate(rows)
        if row.result and row.checked and not row.result.why_unranked
    }
    ranks = dict(zip(contenders, tied_ranks(metric, list(contenders.values())), strict=True))
    sharing = Counter(ranks.values())
    for index, row in enumerate(rows):
        if rank := ranks.get(index):
            yield replace(row, rank=rank, tied=sharing[rank] > 1)
        else:
            yield replace(row, note=f"has no {metric.title}") if index in ranks else row


def _breakdown(rows: Sequence[Row], field: str) -> Breakdown | None:
    results = [(row, row.result) for row in rows if row.result and row.checked]
    if not (results and any(field in trace.meta for trace in results[0][1].traces)):
        return None
    parts = [(row, result.by(field)) for row, result in results]
    sizes = {name: size for name, (size, _) in parts[0][1].items()}
    nothing = (0, Estimates(metrics={}, intervals={}))
    return Breakdown(
        field,
        sizes,
        [
            [replace(row, estimates=own.get(name, nothing)[1]) for name in sizes]
            for row, own in parts
        ],
    )
