"""A board's plots, as SVG whose text stays text."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.report.board import wording
from rtseg_bench.report.board.curves import curves_of
from rtseg_bench.report.board.label_placement import place_labels
from rtseg_bench.report.board.model import Board, Row, Table
from rtseg_bench.report.board.timing import CHARACTERS
from rtseg_bench.report.figures import (
    COLOURS,
    FAINT,
    FONT,
    INK,
    PAPER,
    WASH,
    Plot,
    add_axes,
    add_legend,
    new_figure,
    own_style,
    short_name,
    single_axes,
    text_width,
    to_svg,
)
from rtseg_bench.report.plain_text import printable

_MOST_ROWS, _MOST_PANELS = 30, 6
_REFERENCE_LINE = {"color": COLOURS[5], "linestyle": "--", "linewidth": 1}
_KINDS = {"neural model": COLOURS[1], "other segmenter": COLOURS[0]}


class Plots(NamedTuple):
    overview: Plot
    by_slug: dict[str, list[Plot]]


def draw_plots(board: Board) -> Plots:
    with own_style():
        return Plots(
            _overview(board),
            {
                table.slug: [*_against_time(table, board.metric), *_precision_recall(table)]
                for table in board.tables
            },
        )


def _overview(board: Board) -> Plot:
    metric, serious = board.metric, [table for table in board.tables if not table.is_smoke_test]
    tables = (serious or board.tables)[:_MOST_PANELS]
    every = [(title, rows[: len(tables)]) for title, rows in board.overview]
    lines = [line for line in every if any(row and row.result for row in line[1])][:_MOST_ROWS]
    names = [short_name(title) for title, _ in lines]
    left, panel, gap = max(map(text_width, names)) + 16, max(112, min(380, 600 // len(tables))), 12
    height = 15 * len(lines)
    figure = new_figure(left + len(tables) * (panel + gap), height + 96)
    drawn = [row for _, rows in lines for row in rows if row and row.checked]
    extent = [metric.best, *(value for row in drawn if (value := row.value(metric)) is not None)]
    extent += [end for row in drawn for end in row.interval(metric) or ()]
    low, high = min(0, *extent), max(1, *extent)
    for column, table in enumerate(tables):
        axes = add_axes(figure, left + column * (panel + gap), 60, panel, height)
        # The values stand in a margin to the right of the scale.
        axes.set(xlim=(low - 0.04 * (high - low), high + (high - low) * 38 / (panel - 38)))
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
                text = f"{value:.2f}{wording.mark(row)}"
            else:
                text = wording.NOT_RUN if not row else "-" if row.checked else wording.UNRANKED
            axes.text(
                1 - 32 / panel,
                place,
                text,
                transform=axes.get_yaxis_transform(),
                va="center",
                size=FONT - 1,
                color=INK if row else FAINT,
                weight="bold" if row and row.rank == 1 else "normal",
            )
        _dots(axes, points, metric, upright=False)
        for value in _references(table, metric).values():
            axes.axvline(value).set(**_REFERENCE_LINE, label="reference row")
    add_legend(figure, 16)
    key = (
        f"{_capital(wording.metric_name(metric))}, 95% intervals. Bold: first rank."
        f" {wording.OUT_OF_FOLD} out of fold. {wording.DEVELOPED} developed on these texts."
        f" {wording.UNRANKED} unranked."
    )
    figure.text(0.5, 8 / (height + 96), key, ha="center", color=FAINT, size=FONT - 1)
    caption = f"{_capital(wording.metric_name(metric))} of each segmenter, with 95% intervals."
    if left_out := [table.title for table in board.tables[len(tables) :]]:
        caption += f" Not drawn: {', '.join(left_out)}."
    if len(lines) == _MOST_ROWS:
        caption += f" At most {_MOST_ROWS} segmenters are drawn."
    return Plot("plots/overview.svg", "Overview", caption, to_svg(figure))


def _against_time(table: Table, metric: Metric) -> Iterator[Plot]:
    timed = [
        (row, row.timing, value)
        for row in table.rows
        if row.timing and (value := row.value(metric)) is not None
    ]
    if not timed:
        return
    shown = timed[:_MOST_ROWS]
    machines = sorted({timing.run.hardware for _, timing, _ in shown})
    frame = (470, 320 if len(shown) > 10 else 220)
    figure, axes = single_axes(
        frame, f"{short_name(table.title)}: quality against time", 14 * len(machines)
    )
    # The scale is linear in the logarithm: a log axis would label its ticks with mathtext.
    points = [(row, math.log10(timing.seconds), value) for row, timing, value in shown]
    powers = [x for _, x, _ in points]
    first, last = math.floor(min(powers) - 0.3), math.ceil(max(powers) + 0.3)
    decades = range(first, last + 1)
    axes.set_xticks(decades, [_duration(power) for power in decades])
    axes.set_xlim(first, last)
    axes.set_xlabel(f"Uncached time for {CHARACTERS:,} characters (log scale)")
    axes.set_ylabel(_capital(wording.metric_name(metric)))
    _dots(axes, points, metric, upright=True)
    references = _references(table, metric)
    for (name, value), style in zip(references.items(), cycle(("--", ":"))):
        axes.axhline(value).set(**_REFERENCE_LINE | {"linestyle": style}, label=name)
    axes.margins(y=0.08)
    numbers = {name: f" [{n}]" * (len(machines) > 1) for n, name in enumerate(machines, 1)}
    names = [short_name(r.title) + wording.mark(r) + numbers[t.run.hardware] for r, t, _ in shown]
    _name_points(axes, frame, [point[1:] for point in points], names, list(references.values()))
    add_legend(figure, 14 * len(machines) + 2)
    hardware = [f"{numbers[name]} {printable(name)}".strip() for name in machines]
    figure.text(0.5, 0.015, "\n".join(hardware), ha="center", color=FAINT, size=FONT - 1)

    caption = f"Timed without the cache, loading aside, on {'; '.join(hardware)}."
    if any(timing.run is not row.result for row, timing, _ in shown):
        caption += (
            " A row whose own run was cached or not timed takes the time of a run with the same"
            " segmenter, options and hardware, on another benchmark if need be; a sweep's row"
            " costs what the swept segmenter does."
        )
    if left_out := sum(row.result is not None for row in table.rows) - len(shown):
        caption += f" Rows not drawn, for want of a time, a score or room: {left_out}."
    yield Plot(f"plots/{table.slug}.time.svg", "Quality against time", caption, to_svg(figure))


def _precision_recall(table: Table) -> Iterator[Plot]:
    results = sorted(table.checked_results, key=lambda result: result.title)
    curves = [curve for result in results for curve in curves_of(result)]
    signals = dict.fromkeys(curve.segmenter for curve in curves if not curve.is_control)
    if not signals:
        return
    colours = dict(zip(signals, cycle(COLOURS)))
    styles = {name: cycle(("-", "--", ":", "-.")) for name in signals}
    along = " or ".join(dict.fromkeys(curve.option for curve in curves if not curve.is_control))
    title = f"{short_name(table.title)}: precision against recall over {short_name(along)}"
    figure, axes = single_axes((470, 320), title, 14 * math.ceil(len(curves) / 3) - 14)
    for curve in sorted(curves, key=lambda curve: curve.is_control):
        name = short_name(f"{curve.segmenter} {'(control)' if curve.is_control else curve.variant}")
        axes.plot(
            *zip(*curve.points, strict=True),
            label=f" {name}",  # A legend drops labels that start with an underscore.
            marker="o",
            markersize=3,
            color=INK if curve.is_control else colours[curve.segmenter],
            linestyle="-" if curve.is_control else next(styles[curve.segmenter]),
            linewidth=2.2 if curve.is_control else 1.3,
        )
    axes.set(xlabel="Boundary recall", ylabel="Boundary precision", xlim=(-0.02, 1.02))
    # Zoomed in any further, noise would look like a signal.
    bottom, top = axes.get_ylim()
    axes.set_ylim(min(bottom, top - 0.3), top)
    add_legend(figure, 2)
    caption = (
        f"Each point is one value of {along} on all the traces, with the options that the"
        " legend does not name at the segmenter's own values."
    )
    if any(curve.is_control for curve in curves):
        caption += (
            " The control cuts at random, at a rising rate: a signal beats chance only where its"
            " line lies clearly above the control's."
        )
    path = f"plots/{table.slug}.precision-recall.svg"
    yield Plot(path, "Precision against recall", caption, to_svg(figure))


def _dots(
    axes: Axes, points: Sequence[tuple[Row, float, float]], metric: Metric, *, upright: bool
) -> None:
    """A dot and an interval for each (row, x, y); unranked rows are hollow."""
    for kind, colour in _KINDS.items():
        own = [point for point in points if _kind(point[0]) == kind]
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


def _references(table: Table, metric: Metric) -> dict[str, float]:
    values = {row.title: row.value(metric) for row in table.rows if row.result is None}
    return {title: value for title, value in values.items() if value is not None}


def _duration(power: int) -> str:
    """10 to the `power` seconds."""
    unit = max(-2, min(0, power // 3))
    return f"{10.0 ** (power - 3 * unit):g} {('s', 'ms', 'µs')[-unit]}"


def _kind(row: Row) -> str:
    runs = [row.result, row.timing and row.timing.run]
    return "neural model" if any(run and run.segmenter.model for run in runs) else "other segmenter"


def _name_points(
    axes: Axes,
    frame: tuple[int, int],
    points: Sequence[tuple[float, float]],
    names: Sequence[str],
    rules: Sequence[float],
) -> None:
    corner, far = np.array([axes.get_xlim(), axes.get_ylim()]).T
    scale = np.array(frame) / (far - corner)
    places = (np.array(points) - corner) * scale
    sizes = np.array([(text_width(name) + 3, FONT + 2) for name in names])
    centres, ends = place_labels(places, sizes, frame, [(y - corner[1]) * scale[1] for y in rules])
    for name, place, centre in zip(names, places, centres, strict=True):
        # Anchored on the side of its point, a name stays beside it in a narrower font.
        side = int(np.clip((centre[0] - place[0]) / 10, -1, 1))
        x, y = (centre - (side * text_width(name) / 2, 0)) / scale + corner
        axes.text(x, y, name, ha=("center", "left", "right")[side], va="center_baseline")
    leaders = list(np.stack([places, ends], axis=1) / scale + corner)
    axes.add_collection(LineCollection(leaders, color=FAINT, linewidth=0.5), autolim=False)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
