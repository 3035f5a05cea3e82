"""A board as LaTeX tables for booktabs, and its benchmarks as BibTeX."""

import re
from collections.abc import Sequence

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.report.board import wording
from rtseg_bench.report.board.model import Board, Breakdown, Table
from rtseg_bench.report.board.rows import Row, ranked
from rtseg_bench.report.board.summary import Summary
from rtseg_bench.report.marks import DEVELOPED, OUT_OF_FOLD, UNRANKED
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
        OUT_OF_FOLD: r"\dag{}",
        DEVELOPED: r"\S{}",
        UNRANKED: r"\ddag{}",
    }
)
_PREAMBLE = r"% Needs \usepackage{booktabs}."
_BOLD = "The best ranked score of each column is in bold."
_SIDE_BY_SIDE, _ROWS_ON_A_PAGE = 3, 45


def summary_latex(summaries: Sequence[Summary]) -> str:
    """The opening tables side by side, small enough for a paper."""
    groups = (summaries[at : at + _SIDE_BY_SIDE] for at in range(0, len(summaries), _SIDE_BY_SIDE))
    return "\n\n".join([_PREAMBLE, *map(_summary, groups)]) + "\n"


def board_latex(board: Board) -> str:
    tables = [_PREAMBLE]
    for table in board.tables:
        tables += [_ranking(table), *(_breakdown(table, each) for each in table.breakdowns)]
    return "\n\n".join(tables) + "\n"


def board_bibtex(board: Board) -> str:
    """Each entry once, under the names of the benchmarks that it is for."""
    users: dict[str, dict[str, None]] = {}
    for spec in filter(None, (table.spec for table in board.tables)):
        for entry in spec.bibtex:
            users.setdefault(entry, {})[printable(spec.name)] = None
    return "\n".join(f"% {', '.join(names)}\n{entry}\n" for entry, names in users.items())


def _summary(summaries: Sequence[Summary]) -> str:
    shown = [row for summary in summaries for row in summary.rows]
    names = sorted(dict.fromkeys((not row.result, row.title) for row in shown), key=lambda n: n[0])
    lines = {
        name: [_text(name[1]) if not name[0] else rf"\textit{{{_text(name[1])}}}"] for name in names
    }
    above, headers, printed = [""], ["Segmenter"], []
    for table, metrics, *_ in summaries:
        above.append(rf"\multicolumn{{{len(metrics)}}}{{c}}{{{_text(table.title)}}}")
        headers += [metric.title for metric in metrics]
        rows = {(not row.result, row.title): row for row in table.rows}
        columns = {metric: _scores(table.rows, metric) for metric in metrics}
        for name, cells in lines.items():
            if row := rows.get(name):
                printed.append(row)
                marks = rf"\textsuperscript{{{_text(row.marks)}}}" * bool(row.marks)
                cells += [
                    columns[metric][row] + marks * (row.value(metric) is not None)
                    for metric in metrics
                ]
            else:
                cells += [""] * len(metrics)
    caption = (
        f"Boundary F1 and Cohen's kappa of the labels. {_BOLD} Reference rows are in italics;"
        f" an empty cell was not run. {wording.key(printed)}"
    )
    head = [above, [*map(_text, headers)]]
    return _table(caption, "l" * len(headers), head, list(lines.values()), "footnotesize")


def _ranking(table: Table) -> str:
    metric, *others = table.headline_metrics
    caption = [f"{table.title}, {table.traces} traces.", wording.ranking(metric), _BOLD]
    columns = {each: _scores(table.rows, each) for each in table.headline_metrics}
    caption.append(wording.key(table.rows))
    caption += [f"{row.name}: {row.note}." for row in table.rows if row.unranked]
    headers = ["Rank", "Segmenter", metric.title, "95% interval", *(m.title for m in others)]
    return _table(
        " ".join([*filter(None, caption), f"Signature: {table.signature.replace('|', ' | ')}."]),
        "rlrc" + "r" * len(others),
        [[*map(_text, headers)]],
        [
            [
                row.rank_text(metric),
                _text(row.name),
                columns[metric][row],
                _text(row.interval_text(metric)),
                *(columns[other][row] for other in others),
            ]
            for row in table.rows
        ],
    )


def _breakdown(table: Table, breakdown: Breakdown) -> str:
    field, sizes, lines = breakdown
    columns = [_scores(group, table.metric) for group in zip(*lines, strict=True)]
    headers = ["Segmenter", *(f"{name} ({size})" for name, size in sizes.items())]
    return _table(
        f"{table.title}: {wording.metric_name(table.metric)} by {field}. {_BOLD}",
        "l" + "r" * len(sizes),
        [[*map(_text, headers)]],
        [
            [_text(rows[0].name)] + [column[row] for row, column in zip(rows, columns, strict=True)]
            for rows in lines
        ],
    )


def _scores(rows: Sequence[Row], metric: Metric) -> dict[Row, str]:
    """A column, in which the best of the ranked rows is bold."""
    texts = {row: row.value_text(metric) for row in rows}
    contenders = [row for row in ranked(rows, metric) if row.value(metric) is not None]
    best = [row for row in contenders if texts[row] == texts[contenders[0]]]
    return texts | {row: rf"\textbf{{{texts[row]}}}" for row in best}


def _table(
    caption: str,
    alignment: str,
    head: Sequence[Sequence[str]],
    body: Sequence[Sequence[str]],
    size: str = "scriptsize",
) -> str:
    """Cells are LaTeX already. A float cannot break, so a long table becomes several."""
    lines = []
    for at in range(0, len(body), _ROWS_ON_A_PAGE):
        lines += [r"\begin{table}", rf"\centering\{size}\setlength{{\tabcolsep}}{{2.5pt}}"]
        lines += [rf"\caption{{{'Continued.' if at else _text(caption.strip())}}}"]
        lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", *map(_line, head), r"\midrule"]
        lines += map(_line, body[at : at + _ROWS_ON_A_PAGE])
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines)


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", printable(text).translate(_ESCAPES))
