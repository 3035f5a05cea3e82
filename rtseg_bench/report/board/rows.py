"""A row of a board's table: its scores, its rank by each metric, and how they are written."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.report.board.timing import Timing
from rtseg_bench.report.marks import marks
from rtseg_bench.report.plain_text import number
from rtseg_bench.results.model import Result
from rtseg_bench.statistics.bootstrap import Estimates
from rtseg_bench.statistics.ranking import tied_ranks


def steady(value: float) -> float:
    """Without the last digits, which differ between machines and could tip a rounding."""
    return round(value, 9) + 0.0


class Rank(NamedTuple):
    number: int
    tied: bool


@dataclass(frozen=True, eq=False)
class Row:
    title: str
    estimates: Estimates
    note: str = ""
    result: Result | None = None
    """None for a reference row, such as the annotators'."""
    checked: bool = True
    published: bool = False
    timing: Timing | None = None
    earlier: Sequence[Result] = ()
    ranks: Mapping[str, Rank] = field(default_factory=dict)
    """By the metric's name."""

    @property
    def unranked(self) -> bool:
        """Whether it is barred from the ranks of every metric."""
        return self.result is not None and not (self.checked and not self.result.why_unranked)

    @property
    def uses_model(self) -> bool:
        """A sweep's result may not say so, but the run that gave it its time does."""
        runs = [self.result, self.timing and self.timing.run]
        return any(run and run.segmenter.model for run in runs)

    @property
    def marks(self) -> str:
        return marks(self.result, unranked=self.unranked) if self.result else ""

    @property
    def name(self) -> str:
        return self.title + self.marks

    def rank(self, metric: Metric) -> int | None:
        rank = self.ranks.get(metric.name)
        return rank.number if rank else None

    def rank_text(self, metric: Metric) -> str:
        rank = self.ranks.get(metric.name)
        return f"{'=' * rank.tied}{rank.number}" if rank else ""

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


def with_ranks(rows: Sequence[Row], metrics: Iterable[Metric]) -> list[Row]:
    contenders = {row: row.result.traces for row in rows if row.result and not row.unranked}
    ranks: dict[Row, dict[str, Rank]] = {row: {} for row in rows}
    for metric in metrics:
        scored = {row: own for row, own in contenders.items() if row.value(metric) is not None}
        numbers = tied_ranks(metric, list(scored.values()))
        sharing = Counter(numbers)
        for row, rank in zip(scored, numbers, strict=True):
            if rank:
                ranks[row][metric.name] = Rank(rank, sharing[rank] > 1)
    return [replace(row, ranks=ranks[row]) for row in rows]


def best_first(rows: Iterable[Row], metric: Metric) -> list[Row]:
    """Reference rows stand where their score puts them; the unranked come last."""
    return sorted(rows, key=lambda row: (row.unranked, row.loss(metric), not row.result, row.title))


def ranked(rows: Iterable[Row], metric: Metric) -> list[Row]:
    return [row for row in best_first(rows, metric) if row.rank(metric)]
