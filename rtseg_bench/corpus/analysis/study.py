"""All that `analyse` finds in a corpus."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from rtseg_bench.corpus.analysis.comparison import (
    Difference,
    GroupSummary,
    compare_groups,
    summarise_groups,
)
from rtseg_bench.corpus.analysis.measures import label_numbers
from rtseg_bench.corpus.analysis.reliability import Reliability, reliability_of
from rtseg_bench.corpus.analysis.table import Table

# With fewer, not even a gap on every question outlasts the correction for about a hundred tests.
_FEW_QUESTIONS = 15


@dataclass(frozen=True)
class Study:
    table: Table
    segmenter: str | None
    """None unless all traces name the same one."""
    labels: list[str]
    """Those that occur."""
    reliability: Reliability | None
    groups: dict[str, list[GroupSummary]]
    tests: list[Difference]

    @classmethod
    def of(cls, table: Table, results: str | None = None) -> Self:
        segmenter = next(iter(table.segmenters)) if len(table.segmenters) == 1 else None
        labels = [table.labels[n] for n in label_numbers(table) if table.rows[:, n, 0].any()]
        reliability = reliability_of(segmenter, labels, results)
        return cls(
            table, segmenter, labels, reliability, summarise_groups(table), compare_groups(table)
        )

    @property
    def failed(self) -> int:
        return self.table.failed.total() // len(self.groups)

    def scores(self, label: str) -> tuple[float, float, float] | None:
        return self.reliability.scores.get(label) if self.reliability else None

    def warnings(self) -> Iterator[str]:
        table = self.table
        if self.failed:
            yield f"Traces without segments are left out: {self.failed:,}."
        if len(table.segmenters) > 1:
            names = ", ".join(sorted(name or "one not named" for name in table.segmenters))
            yield f"The segmenters differ ({names}), so a difference may be theirs."
        if table.without_question:
            yield (
                f"Traces without a question: {table.without_question:,}. Each counts as its own"
                " question; if several answer the same one, name its field with --question."
            )
        for field, groups in self.groups.items():
            if table.by and len(groups) == 1:
                yield f"All traces have the same {field}, so it gives nothing to compare."
            elif table.by and (few := [g.name for g in groups if g.questions < _FEW_QUESTIONS]):
                yield (
                    f"By {field}, under {_FEW_QUESTIONS} questions are in {', '.join(few)}:"
                    " the tests may miss even a large difference."
                )
