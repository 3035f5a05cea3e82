"""The plot of precision against recall, from sweeps."""

import math
from collections.abc import Iterator
from itertools import cycle

from rtseg_bench.report.board.model import Table
from rtseg_bench.report.board.plots.curves import curves_of
from rtseg_bench.report.figures import (
    COLOURS,
    INK,
    Plot,
    add_legend,
    short_name,
    single_axes,
    to_svg,
)


def precision_recall(table: Table) -> Iterator[Plot]:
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
