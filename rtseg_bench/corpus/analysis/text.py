"""A study in words and tables, for the terminal and the page."""

from collections.abc import Iterator
from typing import NamedTuple

from rtseg_bench.corpus.analysis.comparison import Difference, GroupSummary
from rtseg_bench.corpus.analysis.measures import Measure
from rtseg_bench.corpus.analysis.study import Study
from rtseg_bench.corpus.analysis.table import WHOLE
from rtseg_bench.report.plain_text import number, printable, terminal_table

_DIFFERENCES_SHOWN = 5


class Cell(NamedTuple):
    value: str
    detail: str = ""


class Row(NamedTuple):
    title: str
    cells: list[Cell]


DIFFERENCE_HEADERS = ["Measure", "Groups", "Difference", "p (Holm)"]


def field_title(field: str) -> str:
    return "All traces" if field == WHOLE else f"By {field}"


def estimate_row(title: str, measure: Measure, groups: list[GroupSummary]) -> Row:
    return Row(
        title,
        [
            Cell(measure.format(value), " to ".join(map(measure.format, interval or ())))
            for value, interval in (group.estimates[measure] for group in groups)
        ],
    )


def size_rows(groups: list[GroupSummary]) -> list[Row]:
    counted = ["traces", "questions"] + ["failed"] * any(group.failed for group in groups)
    return [
        Row(name.capitalize(), [Cell(f"{getattr(group, name):,}") for group in groups])
        for name in counted
    ] + [estimate_row(each.title, each, groups) for each in map(Measure, ("characters", "steps"))]


def label_rows(study: Study, kind: str, groups: list[GroupSummary]) -> list[Row]:
    """The last cell is the label's reliability, if any label's is known."""
    rows = [estimate_row(label, Measure(kind, label), groups) for label in study.labels]
    for row in rows if study.reliability else ():
        scores = study.scores(row.title)
        detail = "P {:.2f}, R {:.2f}".format(*scores) if scores else ""
        row.cells.append(Cell(_f1(study, row.title), detail))
    return rows


def difference_rows(study: Study, field: str) -> list[Row]:
    return [_difference(study, t) for t in study.tests if t.field == field and t.significant]


def _difference(study: Study, test: Difference) -> Row:
    measure = test.measure
    ends = " to ".join(measure.format(end, "+") for end in (test.low, test.high))
    design = f"{'paired' if test.paired else 'unpaired'}, {test.questions:,} questions"
    cells = [
        Cell(f"{test.b} minus {test.a}", design),
        Cell(measure.format(test.difference, "+").replace("%", " points"), ends.replace("%", "")),
        Cell(f"{test.p_holm:.2g}" if test.p_holm >= 1e-4 else "<0.0001"),
    ]
    if study.reliability:
        cells.append(Cell(", ".join(_f1(study, label) for label in measure[1:] if label)))
    return Row(measure.title, cells)


def _f1(study: Study, label: str) -> str:
    scores = study.scores(label)
    return number(scores[2] if scores else None, 2)


def verdict(study: Study, field: str) -> str:
    tests = [test for test in study.tests if test.field == field]
    if not tests:
        return "No test is possible: it takes two groups with two questions each."
    found = sum(test.significant for test in tests)
    return f"{found:,} of {len(tests):,} tests find a difference at 5%, after Holm's correction."


def reliability_note(study: Study) -> str:
    if not study.reliability:
        whose = f"the labels of {study.segmenter}" if study.segmenter else "these labels"
        return f"How reliable {whose} are is not known."
    result = study.reliability.result
    return (
        f"F1 says how well {study.segmenter} finds each label on {result.benchmark.name}"
        f" ({len(result.traces):,} traces{f'; {result.note}' * bool(result.note)}), from 0 to 1."
        " Where it is low, a difference may be one of wording and not of reasoning."
    )


def terminal_blocks(study: Study) -> Iterator[str]:
    f1 = ["F1"] * bool(study.reliability)
    for field, groups in study.groups.items():
        shares = label_rows(study, "share", groups)
        rows = size_rows(groups) + [Row(f"Share of {title}", cells) for title, cells in shares]
        headers = [field_title(field), *(group.name for group in groups), *f1]
        yield terminal_table(headers, ([title, *(c.value for c in own)] for title, own in rows))
        if len(groups) == 1:
            continue
        lines = [verdict(study, field)]
        for title, (pair, gap, p, *_) in difference_rows(study, field)[:_DIFFERENCES_SHOWN]:
            found = f"{pair.value}: {gap.value} ({gap.detail}), p {p.value}; {pair.detail}"
            lines += [f"  {title}", f"    {found}"]
        yield "\n".join(map(printable, lines))
    yield printable(reliability_note(study))
