"""Precision against recall along one option, from the trials of sweeps."""

from collections.abc import Iterator
from typing import NamedTuple

from rtseg_bench.plugins.options import as_setting
from rtseg_bench.results.model import Result

SIGNAL_OPTION = "quantile"
_CONTROL, _CONTROL_OPTION = "random", "rate"
_LINE_OPTION = "direction"


class Curve(NamedTuple):
    segmenter: str
    variant: str
    is_control: bool
    points: list[tuple[float, float]]
    """(recall, precision), in the order of the option's values."""


def curves_of(result: Result) -> Iterator[Curve]:
    """A curve for each direction, with the other options at the segmenter's own values."""
    if not result.sweep:
        return
    is_control = result.sweep.segmenter == _CONTROL
    along = _CONTROL_OPTION if is_control else SIGNAL_OPTION
    own = result.segmenter.options
    lines: dict[str, list[tuple[float, float, float]]] = {}
    for trial in result.sweep.trials:
        options = dict(trial.options)
        position = options.pop(along, None)
        direction = options.pop(_LINE_OPTION, None)
        recall, precision = map(trial.metrics.get, ("boundary_recall", "boundary_precision"))
        if (
            isinstance(position, int | float)
            and recall is not None
            and precision is not None
            and all(own.get(key) == value for key, value in options.items())
        ):
            variant = "" if direction is None else as_setting(_LINE_OPTION, direction)
            lines.setdefault(variant, []).append((position, recall, precision))
    name = result.sweep.segmenter + result.title.removeprefix(result.segmenter.name)
    for variant, points in sorted(lines.items()):
        # Precision is 0 by convention where nothing is cut, which says nothing of the signal.
        if kept := [point[1:] for point in sorted(points) if any(point[1:])]:
            yield Curve(name, variant, is_control, kept)
