"""A board as one HTML page that needs nothing but itself."""

from collections.abc import Sequence
from typing import NamedTuple

from rtseg_bench.report.board import wording
from rtseg_bench.report.board.model import Board, Table
from rtseg_bench.report.board.plots import Plots
from rtseg_bench.report.board.summary import Summary
from rtseg_bench.report.marks import marks
from rtseg_bench.report.pages import render_page
from rtseg_bench.report.palette import label_colour
from rtseg_bench.report.viewer import address
from rtseg_bench.results.model import Result


class _Confusion(NamedTuple):
    title: str
    predicted: list[str | None]
    rows: list[tuple[str, int, list[int]]]
    """A gold label, its characters, and the percentage of them given each predicted label."""


def board_page(
    board: Board, summaries: Sequence[Summary], plots: Plots, in_viewer: Sequence[Table]
) -> str:
    confusions = {
        table.slug: [
            _confusion(result)
            for result in table.checked_results
            if any(trace.confusion for trace in result.traces)
        ]
        for table in board.tables
    }
    return render_page(
        "board.html.j2",
        title="Leaderboard",
        board=board,
        summaries=summaries,
        plots=plots,
        confusions=confusions,
        in_viewer=in_viewer,
        address=address,
        wording=wording,
        label_colour=label_colour,
    )


def _confusion(result: Result) -> _Confusion:
    labels, matrix = result.confusion()
    rows = [
        (gold, sum(counts), [round(100 * count / sum(counts)) for count in counts])
        for gold, counts in matrix.items()
    ]
    return _Confusion(result.title + marks(result), labels, rows)
