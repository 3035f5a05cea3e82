"""A board's plots."""

from typing import NamedTuple

from rtseg_bench.report.board.model import Board
from rtseg_bench.report.board.plots.against_time import against_time
from rtseg_bench.report.board.plots.overview import overview
from rtseg_bench.report.board.plots.precision_recall import precision_recall
from rtseg_bench.report.figures import Plot, own_style


class Plots(NamedTuple):
    overview: Plot
    by_slug: dict[str, list[Plot]]


def draw_plots(board: Board) -> Plots:
    with own_style():
        return Plots(
            overview(board),
            {t.slug: [*against_time(t), *precision_recall(t)] for t in board.tables},
        )
