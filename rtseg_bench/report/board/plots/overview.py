"""The plot of every segmenter on every benchmark."""

import textwrap

from matplotlib.ticker import MaxNLocator

from rtseg_bench.report.board import wording
from rtseg_bench.report.board.model import Board
from rtseg_bench.report.board.plots.scores import (
    REFERENCE_LINE,
    capital,
    draw_scores,
    reference_scores,
)
from rtseg_bench.report.figures import (
    FAINT,
    FONT,
    INK,
    WASH,
    Plot,
    add_axes,
    add_legend,
    new_figure,
    short_name,
    text_width,
    to_svg,
)
from rtseg_bench.report.marks import DEVELOPED, OUT_OF_FOLD, UNRANKED

_MOST_ROWS, _MOST_PANELS = 60, 8


def overview(board: Board) -> Plot:
    first, metric = board.tables[0], board.tables[0].metric
    kind = (first.is_smoke_test, first.gold_boundaries)
    # The board's order puts these first.
    tables = [t for t in board.tables if (t.is_smoke_test, t.gold_boundaries) == kind]
    tables = tables[:_MOST_PANELS]
    every = [(title, rows[: len(tables)]) for title, rows in board.overview]
    lines = [line for line in every if any(row and row.result for row in line[1])][:_MOST_ROWS]
    names = [short_name(title) for title, _ in lines]
    left, panel, gap = max(map(text_width, names)) + 16, max(100, min(380, 600 // len(tables))), 12
    height = 15 * len(lines)
    figure = new_figure(left + len(tables) * (panel + gap), height + 96)
    drawn = [row for _, rows in lines for row in rows if row and row.checked]
    extent = [metric.best, *(value for row in drawn if (value := row.value(metric)) is not None)]
    extent += [end for row in drawn for end in row.interval(metric) or ()]
    low, high = min(0, *extent), max(1, *extent)
    for column, table in enumerate(tables):
        axes = add_axes(figure, left + column * (panel + gap), 60, panel, height)
        # The values stand in a margin to the right of the scale.
        axes.set(xlim=(low - 0.04 * (high - low), high + (high - low) * 44 / (panel - 44)))
        ticks = [
            tick
            for tick in MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(low, high)
            if low <= tick <= high
        ]
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.set_yticks(range(len(lines)) if column == 0 else [], names if column == 0 else [])
        axes.set_ylim(len(lines) - 0.5, -0.5)
        axes.set_title(
            "\n".join(textwrap.wrap(short_name(table.title), panel // 6)[:2]), loc="left"
        )
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        axes.hlines(range(0, len(lines), 2), *axes.get_xlim(), color=WASH, lw=15, zorder=0)
        points = []
        for place, (_, rows) in enumerate(lines):
            row = rows[column]
            value = row.value(metric) if row and row.checked else None
            if row and value is not None:
                points.append((row, value, place))
                text = f"{value:.2f}{row.marks}"
            else:
                text = wording.NOT_RUN if not row else "-" if row.checked else UNRANKED
            axes.text(
                1 - 38 / panel,
                place,
                text,
                transform=axes.get_yaxis_transform(),
                va="center",
                size=FONT - 1,
                color=INK if row else FAINT,
                weight="bold" if row and row.rank(metric) == 1 else "normal",
            )
        draw_scores(axes, points, metric, upright=False)
        for value in reference_scores(table, metric).values():
            axes.axvline(value).set(**REFERENCE_LINE, label="reference row")
    add_legend(figure, 16)
    key = (
        f"{capital(wording.metric_name(metric))}, 95% intervals. Bold: first rank."
        f" {OUT_OF_FOLD} out of fold. {DEVELOPED} developed on these texts."
        f" {UNRANKED} unranked."
    )
    figure.text(0.5, 8 / (height + 96), key, ha="center", color=FAINT, size=FONT - 1)
    caption = f"{capital(wording.metric_name(metric))} of each segmenter, with 95% intervals."
    if left_out := [table.title for table in board.tables[len(tables) :]]:
        caption += f" Not drawn: {', '.join(left_out)}."
    if len(lines) == _MOST_ROWS:
        caption += f" At most {_MOST_ROWS} segmenters are drawn."
    return Plot("plots/overview.svg", "Overview", caption, to_svg(figure))
