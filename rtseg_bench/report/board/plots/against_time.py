"""The plot of quality against time."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from rtseg_bench.report.board import wording
from rtseg_bench.report.board.model import Table
from rtseg_bench.report.board.plots.label_placement import place_labels
from rtseg_bench.report.board.plots.scores import (
    REFERENCE_LINE,
    capital,
    draw_scores,
    reference_scores,
)
from rtseg_bench.report.board.timing import CHARACTERS
from rtseg_bench.report.figures import (
    FAINT,
    FONT,
    Plot,
    add_legend,
    short_name,
    single_axes,
    text_width,
    to_svg,
)
from rtseg_bench.report.plain_text import printable

_MOST_ROWS = 30


def against_time(table: Table) -> Iterator[Plot]:
    metric = table.metric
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
    axes.set_ylabel(capital(wording.metric_name(metric)))
    draw_scores(axes, points, metric, upright=True)
    references = reference_scores(table, metric)
    for (name, value), style in zip(references.items(), cycle(("--", ":"))):
        axes.axhline(value).set(**REFERENCE_LINE | {"linestyle": style}, label=name)
    axes.margins(y=0.08)
    numbers = {name: f" [{n}]" * (len(machines) > 1) for n, name in enumerate(machines, 1)}
    names = [short_name(r.title) + r.marks + numbers[t.run.hardware] for r, t, _ in shown]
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


def _duration(power: int) -> str:
    """10 to the `power` seconds."""
    unit = max(-2, min(0, power // 3))
    return f"{10.0 ** (power - 3 * unit):g} {('s', 'ms', 'µs')[-unit]}"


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
