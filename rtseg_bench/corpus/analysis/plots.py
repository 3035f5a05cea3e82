"""The plots of one field's groups. Each is narrow enough for a phone, or a paper's column."""

import math
import re
from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rtseg_bench.corpus.analysis.comparison import GroupSummary
from rtseg_bench.corpus.analysis.counts import PARTS
from rtseg_bench.corpus.analysis.measures import Measure
from rtseg_bench.report import figures
from rtseg_bench.report.figures import COLOURS, FONT, Plot, short_name, text_width

LABEL_MEASURES = {
    "share": "Share of the text",
    "steps": "Steps in a trace",
    "length": "Characters in a step",
    "position": "Mean place in the trace",
}
_WIDTH, _MARGIN, _LINE = 330, 14, 14
_MARKERS = "osD^"
_MOST_NUMBERED = 12


def field_plots(
    number: int, field: str, labels: Sequence[str], groups: Sequence[GroupSummary]
) -> dict[str, list[Plot]]:
    """By section. `number` keeps apart the files of fields whose names differ only in signs."""
    stem = f"plots/{number}-{re.sub(r'[^a-z0-9]+', '-', field.lower()).strip('-')[:40]}"

    def plot(name: str, title: str, figure: Figure) -> Plot:
        return Plot(f"{stem}-{name}.svg", title, "", figures.to_svg(figure))

    with figures.own_style():
        plots = {
            kind: [plot(kind, title, _means(kind, labels, groups))]
            for kind, title in LABEL_MEASURES.items()
        }
        plots["position"].append(plot("profile", "Share along the trace", _profile(labels, groups)))
        plots["transition"] = [
            plot(f"transitions-{place}", f"Transitions in {g.name}", _transitions(labels, g))
            for place, g in enumerate(groups if len(labels) > 1 else (), 1)
        ]
    return plots


def _style(place: int, group: GroupSummary) -> dict[str, Any]:
    turn, colour = divmod(place, len(COLOURS))
    return {
        "color": COLOURS[colour],
        "marker": _MARKERS[(turn + colour) % len(_MARKERS)],
        # Matplotlib leaves out of a legend what starts with an underscore.
        "label": f" {short_name(group.name)}",
    }


def _legend_shape(groups: Sequence[GroupSummary]) -> tuple[int, int]:
    """Its columns, and its height."""
    widest = max(text_width(short_name(group.name)) for group in groups) + 50
    columns = max(1, int(_WIDTH // widest))
    return columns, math.ceil(len(groups) / columns) * _LINE + _MARGIN


def _room_for(names: Sequence[str]) -> float:
    return max(map(text_width, names)) + _MARGIN


def _means(kind: str, labels: Sequence[str], groups: Sequence[GroupSummary]) -> Figure:
    names, (columns, legend) = [*map(short_name, labels)], _legend_shape(groups)
    left, height = _room_for(names), len(labels) * (12 + 6 * len(groups))
    figure = figures.new_figure(_WIDTH, height + legend + 44)
    axes = figures.add_axes(figure, left, legend + 18, _WIDTH - left - _MARGIN, height)
    for place, group in enumerate(groups):
        estimates = [group.estimates[Measure(kind, label)] for label in labels]
        rows = np.arange(len(labels)) + (place + 1.5) / (len(groups) + 2) - 0.5
        style = _style(place, group)
        ends = np.array([interval or (np.nan, np.nan) for _, interval in estimates])
        axes.hlines(rows, ends[:, 0], ends[:, 1], color=style["color"], linewidth=1.2)
        values = [value for value, _ in estimates]
        axes.plot(values, rows, linestyle="", markersize=4, clip_on=False, **style)
    for row in range(0, len(labels), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=figures.WASH, zorder=0)
    axes.set_yticks(range(len(labels)), names)
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlim=(0, 1 if kind == "position" else None))
    axes.set_title(LABEL_MEASURES[kind], loc="right")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    axes.grid(axis="x")
    if Measure(kind).is_fraction:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    figures.add_legend(figure, 0, columns)
    return figure


def _profile(labels: Sequence[str], groups: Sequence[GroupSummary]) -> Figure:
    (columns, legend), lines = _legend_shape(groups), math.ceil(len(labels) / 2)
    figure = figures.new_figure(_WIDTH, lines * 80 + legend + 22)
    middles = (np.arange(PARTS) + 0.5) / PARTS
    for number, label in enumerate(labels):
        line, column = divmod(number, 2)
        bottom = legend + (lines - 1 - line) * 80 + 16
        axes = figures.add_axes(figure, 38 + column * _WIDTH / 2, bottom, _WIDTH / 2 - 50, 46)
        for place, group in enumerate(groups):
            shares = group.profile[label]
            axes.plot(middles, shares, linewidth=1.2, markersize=2, **_style(place, group))
        axes.set_title(short_name(label), loc="left", fontsize=FONT, fontweight="normal", pad=3)
        axes.set(xlim=(0, 1), ylim=(0, None))
        axes.set_xticks([0.08, 0.92], ["start", "end"], color=figures.FAINT)
        axes.yaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")
    top = 1 - 4 / 72 / figure.get_figheight()
    figure.suptitle("Share along the trace", y=top, fontsize=FONT + 1, fontweight="bold")
    figures.add_legend(figure, 0, columns)
    return figure


def _transitions(labels: Sequence[str], group: GroupSummary) -> Figure:
    names = [f"{short_name(label)} {number:2}" for number, label in enumerate(labels, 1)]
    left, count = _room_for(names), len(labels)
    height = count * 18
    figure = figures.new_figure(_WIDTH, height + 62)
    axes = figures.add_axes(figure, left, 34, _WIDTH - left - _MARGIN, height)
    shares = np.full((count, count), np.nan)
    for (row, a), (column, b) in permutations(enumerate(labels), 2):
        value, interval = group.estimates[Measure("transition", a, b)]
        # A single question's 100% would be the brightest cell.
        shares[row, column] = value if interval else np.nan
    # Opacity, and not a scale of colours, suits both a light page and a dark one.
    colours = np.tile(to_rgba(COLOURS[0]), (count, count, 1))
    colours[..., 3] = np.nan_to_num(shares) * 0.9
    axes.pcolormesh(colours)
    for (row, column), share in np.ndenumerate(shares):
        if count <= _MOST_NUMBERED and not np.isnan(share):
            axes.text(column + 0.5, row + 0.5, f"{100 * share:.0f}", ha="center", va="center")
    middles, every = np.arange(count) + 0.5, math.ceil(count / _MOST_NUMBERED)
    axes.set_yticks(middles, names)
    axes.set_xticks(middles[::every], map(str, range(1, count + 1, every)))
    axes.set(ylim=(count, 0), xlabel="label of the next run (%)")
    axes.set_title(short_name(group.name), loc="right")
    axes.spines[:].set_visible(False)
    return figure
