"""A board as CSV that is safe to open in a spreadsheet."""

import io
from collections.abc import Iterable

from rtseg_bench.metrics.catalogue import all_metrics
from rtseg_bench.report.board import wording
from rtseg_bench.report.board.model import Board, Table
from rtseg_bench.report.board.rows import Row
from rtseg_bench.report.plain_text import write_csv

Record = dict[str, str | float | None]


def board_csv(board: Board) -> str:
    """A line for each row of each table. A rank holds only within its signature."""
    return _csv(
        _names(table, row)
        | Record(rank=row.rank(table.metric), tied=int("=" in row.rank_text(table.metric)))
        | Record(note=wording.note(row, table.metric), traces=table.traces)
        | _scores(row)
        | _provenance(row)
        | Record(marks=row.marks, description=wording.description(row), ranked_by=table.metric.name)
        | {f"{name}_rank": row.rank(metric) for name, metric in all_metrics().items()}
        for table in board.tables
        for row in table.rows
    )


def breakdowns_csv(board: Board) -> str:
    return _csv(
        _names(table, row)
        | Record(note=row.note, field=field, group=group, traces=size)
        | _scores(row)
        | Record(marks=row.marks)
        for table in board.tables
        for field, sizes, lines in table.breakdowns
        for rows in lines
        for row, (group, size) in zip(rows, sizes.items(), strict=True)
    )


def _names(table: Table, row: Row) -> Record:
    return {"benchmark": table.title, "signature": table.signature, "segmenter": row.title}


def _scores(row: Row) -> Record:
    record: Record = {}
    for name, metric in all_metrics().items():
        values = (row.value(metric), *(row.interval(metric) or (None, None)))
        for suffix, value in zip(("", "_low", "_high"), values, strict=True):
            record[name + suffix] = value and round(value, 4)
    return record


def _provenance(row: Row) -> Record:
    facts = wording.provenance(row)
    return {
        "seconds_per_10k_characters": float(row.seconds_text) if row.timing else None,
        **{name.lower(): facts.get(name) for name in ("Timed", "Model", "Options", "Tuning")},
        "command": row.result.command if row.result else None,
    }


def _csv(records: Iterable[Record]) -> str:
    lines, text = list(records), io.StringIO()
    write_csv(text, [lines[0], *(line.values() for line in lines)])
    return text.getvalue()
