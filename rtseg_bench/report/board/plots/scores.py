"""Rows as dots with intervals, the same in each of a board's plots."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.report.board.model import Table
from rtseg_bench.report.board.rows import Row
from rtseg_bench.report.figures import (
    COLOURS,
    PAPER,
)

REFERENCE_LINE = {"color": COLOURS[5], "linestyle": "--", "linewidth": 1}
_KINDS = (("neural model", True, COLOURS[1]), ("other segmenter", False, COLOURS[0]))


def draw_scores(
    axes: Axes, points: Sequence[tuple[Row, float, float]], metric: Metric, *, upright: bool
) -> None:
    """A dot and an interval for each (row, x, y); unranked rows are hollow."""
    for kind, uses_model, colour in _KINDS:
        own = [point for point in points if point[0].uses_model == uses_model]
        bars = [
            [(x, end) if upright else (end, y) for end in ends]
            for row, x, y in own
            if (ends := row.interval(metric))
        ]
        if bars:
            axes.add_collection(LineCollection(bars, color=colour, linewidth=1.4, alpha=0.45))
        for unranked, face in ((False, colour), (True, PAPER)):
            if places := [(x, y) for row, x, y in own if row.unranked == unranked]:
                label = None if unranked else kind
                style = {"color": colour, "markerfacecolor": face, "markersize": 5, "label": label}
                axes.plot(*zip(*places, strict=True), "o")[0].set(**style)


def reference_scores(table: Table, metric: Metric) -> dict[str, float]:
    values = {row.title: row.value(metric) for row in table.rows if row.result is None}
    return {title: value for title, value in values.items() if value is not None}


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
