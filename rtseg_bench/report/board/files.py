"""Every file of a board, by name."""

from collections.abc import Mapping

from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.report.board.csv import board_csv, breakdowns_csv
from rtseg_bench.report.board.latex import board_bibtex, board_latex, summary_latex
from rtseg_bench.report.board.markdown import board_markdown
from rtseg_bench.report.board.model import Board, Table
from rtseg_bench.report.board.page import board_page
from rtseg_bench.report.board.plots import draw_plots
from rtseg_bench.report.board.summary import summaries
from rtseg_bench.report.viewer import Group, comparison_page

PAGE, VIEWER = "index.html", "viewer.html"


def board_files(board: Board, gold: Mapping[str, Benchmark]) -> dict[str, str]:
    """The viewer shows the tables whose signature is in `gold`. No other file holds trace text."""
    plots, opening = draw_plots(board), summaries(board)
    viewed = [table for table in board.tables if table.signature in gold and table.checked_results]
    files = {
        "README.md": board_markdown(board, opening, plots),
        PAGE: board_page(board, opening, plots, viewed),
        "leaderboard.csv": board_csv(board),
        "leaderboard.tex": board_latex(board),
        "summary.tex": summary_latex(opening),
        plots.overview.path: plots.overview.svg,
    }
    files |= {plot.path: plot.svg for own in plots.by_slug.values() for plot in own}
    if entries := board_bibtex(board):
        files["references.bib"] = entries
    if any(table.breakdowns for table in board.tables):
        files["breakdowns.csv"] = breakdowns_csv(board)
    if viewed:
        files[VIEWER] = comparison_page(_group(table, gold[table.signature]) for table in viewed)
    return files


def _group(table: Table, gold: Benchmark) -> Group:
    rows = [row for row in table.rows if row.checked]
    results = [run for row in rows if row.result for run in (row.result, *row.earlier)]
    return Group(table.title, f"{PAGE}#{table.slug}", gold, table.metric, results)
