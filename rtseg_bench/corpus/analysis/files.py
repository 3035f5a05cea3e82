"""The files that `analyse` writes."""

import math
from collections.abc import Iterator
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.files import write_atomically
from rtseg_bench.corpus.analysis import text
from rtseg_bench.corpus.analysis.measures import measures
from rtseg_bench.corpus.analysis.plots import LABEL_MEASURES, field_plots
from rtseg_bench.corpus.analysis.study import Study
from rtseg_bench.corpus.analysis.table import Table
from rtseg_bench.report.pages import render_page
from rtseg_bench.report.palette import label_colour
from rtseg_bench.report.plain_text import write_csv

PAGE = "index.html"
_COLUMNS = {
    "groups": ("field", "group", "measure", "value", "low", "high"),
    "tests": (
        *("field", "a", "b", "measure", "paired", "questions"),
        *("difference", "low", "high", "p", "p_holm"),
    ),
    "reliability": ("label", "segmenter", "benchmark", "precision", "recall", "f1"),
}
_DIGITS = 6

Row = list[Any]


def check_free(folder: Path) -> None:
    for name in (PAGE, "plots", "traces.csv", *(f"{name}.csv" for name in _COLUMNS)):
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists already; pass --overwrite to replace it")


def write_files(study: Study, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tables = {name: chain([_COLUMNS[name]], rows) for name, rows in _tables(study).items()}
    for name, rows in {"traces": _trace_rows(study.table), **tables}.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            write_csv(file, rows)
    plots = {
        field: field_plots(number, field, study.labels, groups)
        for number, (field, groups) in enumerate(study.groups.items(), 1)
    }
    for plot in (plot for own in plots.values() for section in own.values() for plot in section):
        write_atomically(folder / plot.path, plot.svg)
    page = render_page(
        "analysis.html.j2",
        title="How these traces reason",
        study=study,
        questions=len(set(study.table.questions)),
        plots=plots,
        text=text,
        label_measures=LABEL_MEASURES,
        label_colour=label_colour,
    )
    write_atomically(folder / PAGE, page)


def as_json(study: Study) -> dict[str, list[dict[str, Any]]]:
    """All the tables but that of the traces."""
    return {
        name: [dict(zip(_COLUMNS[name], row, strict=True)) for row in rows]
        for name, rows in _tables(study).items()
    }


def _tables(study: Study) -> dict[str, Iterator[Row]]:
    tests = (
        [
            *(t.field, t.a, t.b, t.measure.name, int(t.paired), t.questions),
            *(*map(_rounded, (t.difference, t.low, t.high)), t.p, t.p_holm),
        ]
        for t in study.tests
    )
    return {"groups": _group_rows(study), "tests": tests, "reliability": _reliability_rows(study)}


def _trace_rows(table: Table) -> Iterator[Row]:
    """Without the transitions, which are many and mostly empty in one trace."""
    blocks = list(takewhile(lambda block: block[0][0].kind != "transition", measures(table)))
    groups = {
        field: {row: name for name, rows in table.members[field].items() for row in rows}
        for field in table.by
        if field != "id"
    }
    yield ["id", *groups, "question_hash", *(each.name for names, _ in blocks for each in names)]
    for row, (key, question) in enumerate(zip(table.ids, table.questions, strict=True)):
        values = [_rounded(value) for _, block in blocks for value in block[row].tolist()]
        yield [key, *(own[row] for own in groups.values()), f"q{question:016x}", *values]


def _group_rows(study: Study) -> Iterator[Row]:
    for field, groups in study.groups.items():
        for group in groups:
            for name in ("traces", "questions", "failed"):
                yield [field, group.name, name, getattr(group, name), None, None]
            for measure, (value, interval) in group.estimates.items():
                if not math.isnan(value):
                    ends = map(_rounded, interval or (math.nan, math.nan))
                    yield [field, group.name, measure.name, _rounded(value), *ends]
            for label in study.labels:
                for part, share in enumerate(group.profile[label].tolist(), 1):
                    yield [field, group.name, f"tenth{part}:{label}", _rounded(share), None, None]


def _reliability_rows(study: Study) -> Iterator[Row]:
    if study.reliability:
        result, scores = study.reliability
        for label, own in scores.items():
            yield [label, study.segmenter, result.benchmark.name, *map(_rounded, own)]


def _rounded(value: float) -> float | None:
    return None if math.isnan(value) else round(value, _DIGITS)
