"""How far a metric may worsen before the gate fails."""

import math
from collections.abc import Sequence

from rtseg_bench.core.errors import InputError
from rtseg_bench.metrics.catalogue import all_metrics, metric_named

# For segmenters with a neural model, whose arithmetic differs between machines and dtypes.
# docs/ci-gate.md has the measured drift that these rest on.
MODEL_TOLERANCES = {
    "boundary_precision": 0.06,
    "boundary_recall": 0.015,
    "boundary_f1": 0.02,
    "pk": 0.01,
    "windowdiff": 0.01,
    "boundary_similarity": 0.015,
    "segment_iou": 0.01,
    "segment_ratio": 0.015,
    "label_accuracy": 0.005,
    "label_kappa": 0.005,
    "label_macro_f1": 0.005,
}


def parse_tolerances(settings: Sequence[str]) -> dict[str, float]:
    """From AMOUNT, which covers every metric, and METRIC=AMOUNT, which overrides it."""
    general: dict[str, float] = {}
    specific: dict[str, float] = {}
    for setting in settings:
        name, _, text = setting.rpartition("=")
        try:
            amount = float(text)
        except ValueError:
            amount = math.nan
        if not amount >= 0:
            raise InputError(f"a tolerance is AMOUNT or METRIC=AMOUNT, from 0 up; got {setting!r}")
        if name:
            specific[metric_named(name.strip()).name] = amount
        else:
            general = dict.fromkeys(all_metrics(), amount)
    return general | specific
