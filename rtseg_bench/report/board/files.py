"""Every file of a board, by name."""

from collections.abc import Mapping

from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.report.board.csv import board_csv, breakdowns_csv
from rtseg_bench.report.board.latex import board_latex
from rtseg_bench.report.board.markdown import board_markdown
from rtseg_bench.report.board.model import Board
from rtseg_bench.report.board.page import board_page
from rtseg_bench.report.board.plots import draw_plots
from rtseg_bench.report.viewer import comparison_page

PAGE, VIEWER = "index.html", "viewer.html"


def board_files(board: Board, gold: Mapping[str, Benchmark]) -> dict[str, str]:
    """The viewer shows the tables whose signature is in `gold`. No other file holds trace text."""
    plots = draw_plots(board)
    viewed = [table for table in board.tables if table.signature in gold and table.checked_results]
    files = {
        "README.md": board_markdown(board, plots),
        PAGE: board_page(board, plots, [table.slug for table in viewed]),
        "leaderboard.csv": board_csv(board),
        "leaderboard.tex": board_latex(board),
        plots.overview.path: plots.overview.svg,
    }
    files |= {plot.path: plot.svg for own in plots.by_slug.values() for plot in own}
    if any(table.breakdowns for table in board.tables):
        files["breakdowns.csv"] = breakdowns_csv(board)
    if viewed:
        groups = ((table.title, gold[table.signature], table.checked_results) for table in viewed)
        files[VIEWER] = comparison_page(groups, board.metric)
    return files
