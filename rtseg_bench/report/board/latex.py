"""A board as LaTeX tables for booktabs."""

import re
from collections.abc import Iterable, Sequence

from rtseg_bench.report.board import wording
from rtseg_bench.report.board.model import Board, Table
from rtseg_bench.report.plain_text import printable

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # After \\ they would be its arguments.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "`": r"\textasciigrave{}",
        wording.OUT_OF_FOLD: r"\dag{}",
        wording.DEVELOPED: r"\S{}",
        wording.UNRANKED: r"\ddag{}",
    }
)


def board_latex(board: Board) -> str:
    tables = [r"% Needs \usepackage{booktabs}."]
    for table in board.tables:
        tables.append(_ranking(board, table))
        for field, sizes, lines in table.breakdowns:
            cells = (
                [rows[0].title + wording.mark(rows[0]), *(r.value_text(board.metric) for r in rows)]
                for rows in lines
            )
            caption = f"{table.title}: {wording.metric_name(board.metric)} by {field}."
            headers = ["Segmenter", *(f"{name} ({size})" for name, size in sizes.items())]
            tables.append(_table(caption, "l" + "r" * len(sizes), headers, cells))
    return "\n\n".join(tables) + "\n"


def _ranking(board: Board, table: Table) -> str:
    metric, *others = board.headline_metrics(table)
    caption = [f"{table.title}, {table.traces} traces.", wording.ranking(metric)]
    if any(wording.OUT_OF_FOLD in wording.mark(row) for row in table.rows):
        caption.append(f"{wording.OUT_OF_FOLD} Out of fold.")
    if any(wording.DEVELOPED in wording.mark(row) for row in table.rows):
        caption.append(f"{wording.DEVELOPED} Developed on these texts.")
    if reasons := [f"{row.title} ({row.note})" for row in table.rows if row.unranked]:
        caption.append(f"{wording.UNRANKED} Unranked: {'; '.join(reasons)}.")
    return _table(
        " ".join([*caption, f"Signature: {table.signature}."]),
        "rlrc" + "r" * len(others),
        ["Rank", "Segmenter", metric.title, "95% interval", *(m.title for m in others)],
        (
            [
                row.place,
                row.title + wording.mark(row),
                row.value_text(metric),
                row.interval_text(metric),
                *map(row.value_text, others),
            ]
            for row in table.rows
        ),
    )


def _table(
    caption: str, alignment: str, headers: Sequence[str], rows: Iterable[Sequence[str]]
) -> str:
    head, *body = (" & ".join(map(_text, row)) + r" \\" for row in (headers, *rows))
    lines = [r"\begin{table}", r"\centering\footnotesize", rf"\caption{{{_text(caption)}}}"]
    lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}"])


def _text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", printable(text).translate(_ESCAPES))
