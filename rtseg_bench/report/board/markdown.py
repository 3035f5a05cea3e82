"""A board as Markdown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tabulate import tabulate

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.report.board import wording
from rtseg_bench.report.board.model import Board, Row, Table
from rtseg_bench.report.board.plots import Plots
from rtseg_bench.report.figures import Plot
from rtseg_bench.report.plain_text import markdown_text, printable


def board_markdown(board: Board, plots: Plots) -> str:
    blocks = [
        "# Leaderboard",
        "Written by `rtseg-bench leaderboard`. [index.html](index.html) has every metric with its"
        " interval, sortable tables and the confusion matrices. The tables are also in"
        " [CSV](leaderboard.csv) and [LaTeX](leaderboard.tex).",
        "## Overview",
        f"{wording.ranking(board.metric)} Each cell has the score, then the rank in brackets.",
        _overview(board),
        wording.MARKS,
        *_figure(plots.overview),
    ]
    for table in board.tables:
        blocks += _section(board, table, plots.by_slug[table.slug])
    return "\n\n".join([*blocks, "## Columns", wording.COLUMNS]) + "\n"


def _overview(board: Board) -> str:
    return _table(
        ["Segmenter", *(table.title for table in board.tables)],
        (
            [title, *(_cell(row, board.metric) if row else wording.absent(rows) for row in rows)]
            for title, rows in board.overview
        ),
    )


def _cell(row: Row, metric: Metric) -> str:
    return row.value_text(metric) + wording.mark(row) + (f" ({row.place})" if row.rank else "")


def _section(board: Board, table: Table, plots: Sequence[Plot]) -> Iterator[str]:
    metric, *others = board.headline_metrics(table)
    yield f"## {markdown_text(table.title)}"
    yield _facts(wording.card(table))
    headers = ["Rank", "Segmenter", metric.title, "95% interval", *(m.title for m in others)]
    yield _table(
        [*headers, wording.SECONDS, "Note"],
        (
            [
                row.place,
                row.title,
                row.value_text(metric),
                row.interval_text(metric),
                *map(row.value_text, others),
                row.seconds_text,
                row.note,
            ]
            for row in table.rows
        ),
    )
    for field, sizes, lines in table.breakdowns:
        yield f"### {metric.title} by {markdown_text(field)}"
        yield _table(
            ["Segmenter", *(f"{name} ({size})" for name, size in sizes.items())],
            (
                [rows[0].title + wording.mark(rows[0])]
                + [f"{row.value_text(metric)} {row.interval_text(metric)}" for row in rows]
                for rows in lines
            ),
        )
    for plot in plots:
        yield from _figure(plot)
    yield "<details><summary>Each row's model, options, tuning and command</summary>"
    for row in table.rows:
        if row.result:
            yield f"#### {markdown_text(row.title)}"
            if row.result.command:
                # No text of one line can leave an indented block.
                yield f"    {printable(row.result.command)}"
            yield _facts(wording.provenance(row))
    yield "</details>"


def _facts(facts: Mapping[str, str]) -> str:
    return "\n".join(f"- **{name}:** {markdown_text(fact)}" for name, fact in facts.items())


def _figure(plot: Plot) -> list[str]:
    return [f"![{plot.title}]({plot.path})", markdown_text(plot.caption)]


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [list(map(markdown_text, row)) for row in rows]
    return tabulate(cells, list(map(markdown_text, headers)), "github", disable_numparse=True)
