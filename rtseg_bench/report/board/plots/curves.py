"""Precision against recall along one option, from the trials of sweeps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rtseg_bench.plugins.options import as_setting
from rtseg_bench.report.marks import DEVELOPED
from rtseg_bench.results.model import Result, Trial

_AXES = ("boundary_recall", "boundary_precision")


class Curve(NamedTuple):
    segmenter: str
    option: str
    variant: str
    is_control: bool
    points: list[tuple[float, float]]
    """(recall, precision), in the order of the option's values."""


def curves_of(result: Result) -> Iterator[Curve]:
    """Curves along the numeric option that moves recall most.

    There is one for each value of the options that are words, with the other numeric options at
    the segmenter's own values.
    """
    if not result.sweep:
        return
    trials = [
        t for t in result.sweep.trials if all(t.metrics.get(name) is not None for name in _AXES)
    ]
    keys = trials[0].options if trials else {}
    numeric = [k for k in keys if all(type(t.options.get(k)) in (int, float) for t in trials)]
    if not numeric:
        return
    along = max(numeric, key=lambda key: _spread_of_recall(trials, key))
    lines: dict[str, list[tuple[float, ...]]] = {}
    for trial in trials:
        if all(result.segmenter.options.get(k) == trial.options[k] for k in numeric if k != along):
            words = [as_setting(k, v) for k, v in trial.options.items() if k not in numeric]
            point = (trial.options[along], *(trial.metrics[name] or 0 for name in _AXES))
            lines.setdefault(" ".join(words), []).append(point)
    name = result.sweep.segmenter + result.title.removeprefix(result.segmenter.name)
    name += DEVELOPED * result.developed
    for variant, points in sorted(lines.items()):
        # Precision is 0 by convention where nothing is cut, which says nothing of the signal.
        if kept := [
            (recall, precision) for _, recall, precision in sorted(points) if recall or precision
        ]:
            yield Curve(name, along, variant, result.segmenter.control, kept)


def _spread_of_recall(trials: Sequence[Trial], key: str) -> float:
    recalls = defaultdict(list)
    for trial in trials:
        recalls[trial.options[key]].append(trial.metrics[_AXES[0]] or 0)
    best = [max(values) for values in recalls.values()]
    return max(best) - min(best)
