"""A leaderboard, before it takes any format: a ranked table for each signature."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rtseg_bench.core.hashing import digest
from rtseg_bench.datasets.benchmark import DEFAULT_SUITE, DEFAULT_TOLERANCE
from rtseg_bench.metrics.catalogue import MAIN_METRIC, METRICS, Metric, all_metrics
from rtseg_bench.plugins.benchmark import BenchmarkSpec
from rtseg_bench.plugins.registry import installed
from rtseg_bench.report.board.rows import Row, best_first, with_ranks
from rtseg_bench.report.board.timing import timing_of
from rtseg_bench.report.references import reference_rows
from rtseg_bench.results.board_entry import BoardEntry
from rtseg_bench.results.model import BenchmarkInfo, Result
from rtseg_bench.statistics.bootstrap import Estimates

F1, KAPPA = METRICS[MAIN_METRIC], METRICS["label_kappa"]
_HEADLINE = (F1.name, KAPPA.name, "boundary_precision", "boundary_recall", "pk", "windowdiff")


class Breakdown(NamedTuple):
    field: str
    sizes: dict[str, int]
    """The number of traces in each group."""
    rows: list[list[Row]]
    """For each segmenter, a row for each group."""


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    slug: str
    """Safe in a file name and in a URL."""
    signature: str
    benchmark: BenchmarkInfo
    traces: int
    gold_boundaries: bool
    metric: Metric
    """What the rows are ordered by."""
    rows: list[Row]
    breakdowns: list[Breakdown]

    @cached_property
    def metrics(self) -> list[Metric]:
        """Its own, then the others that some row has: the usual ones first."""
        known = all_metrics()
        others = [known[name] for name in dict.fromkeys([*_HEADLINE, *known])]
        found = [m for m in others if any(row.value(m) is not None for row in self.rows)]
        return list(dict.fromkeys([self.metric, *found]))

    @property
    def headline_metrics(self) -> list[Metric]:
        """For formats with little room."""
        return [m for m in self.metrics if m == self.metric or m.name in _HEADLINE]

    @cached_property
    def spec(self) -> BenchmarkSpec | None:
        """None for a gold file, and for a plug-in's benchmark that is not installed."""
        specs = installed().benchmarks.specs()
        return next((spec for spec in specs if spec.name == self.benchmark.source), None)

    @property
    def is_smoke_test(self) -> bool:
        return self.spec is not None and DEFAULT_SUITE in self.spec.suites

    @property
    def has_human_gold(self) -> bool:
        return self.spec is not None and self.spec.human_gold

    @property
    def checked_results(self) -> list[Result]:
        return [row.result for row in self.rows if row.result and row.checked]


@dataclass(frozen=True)
class Board:
    tables: list[Table]

    @cached_property
    def overview(self) -> list[tuple[str, list[Row | None]]]:
        """Each segmenter's row in every table, in the order of the first table that has it."""
        lines: dict[tuple[str, bool], list[Row | None]] = {}
        for column, table in enumerate(self.tables):
            for row in table.rows:
                key = (row.title, row.result is None)
                lines.setdefault(key, [None] * len(self.tables))[column] = row
        references_first = sorted(lines.items(), key=lambda line: not line[0][1])
        return [(title, rows) for (title, _), rows in references_first]


def make_board(entries: Sequence[BoardEntry], metric: Metric, by: Sequence[str] = ()) -> Board:
    groups: dict[str, list[BoardEntry]] = {}
    for entry in sorted(entries, key=_authority):
        groups.setdefault(entry.result.signature, []).append(entry)
    checked = [entry.result for entry in entries if not entry.doubt]
    titles = Counter(_title(group[0].result).casefold() for group in groups.values())
    sources = Counter(_title(g[0].result, g[0].result.benchmark.source) for g in groups.values())
    tables = []
    for signature, group in groups.items():
        first = group[0].result
        title = _title(first)
        if titles[title.casefold()] > 1:
            title = _title(first, first.benchmark.source)
            if sources[title] > 1:
                title += f" (version {digest(signature)[:6]})"
        slug = re.sub(r"[^a-z0-9]+", "-", title.lower())[:40].strip("-")
        slug = slug if slug == title else f"{slug}-{digest(signature)[:6]}".lstrip("-")
        # Boundaries that were given have no score.
        of_boundaries = metric.name in METRICS and not metric.pooled
        own = KAPPA if first.gold_boundaries and of_boundaries else metric
        rows = _rows(group, own, checked)
        breakdowns = [found for field in dict.fromkeys(by) if (found := _breakdown(rows, field))]
        facts = (first.benchmark, len(first.traces), first.gold_boundaries)
        tables.append(Table(title, slug, signature, *facts, own, rows, breakdowns))
    return Board(sorted(tables, key=_precedence))


def _precedence(table: Table) -> tuple[object, ...]:
    """The user's own gold, then human gold, then the rest as declared; smoke tests go last."""
    spec, declared = table.spec, installed().benchmarks.specs()
    place = (not spec.human_gold, declared.index(spec)) if spec else ()
    return table.is_smoke_test, table.gold_boundaries, place, table.title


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
    rows = [
        Row(
            entry.result.title,
            entry.result,
            entry.doubt or entry.result.note,
            entry.result,
            checked=not entry.doubt,
            published=entry.published,
            timing=None if entry.doubt else timing_of(entry.result, checked),
            earlier=entry.earlier,
        )
        for entry in group
    ]
    if not group[0].doubt:
        rows += [Row(*reference) for reference in reference_rows(group[0].result)]
    return best_first(with_ranks(rows, all_metrics().values()), metric)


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
