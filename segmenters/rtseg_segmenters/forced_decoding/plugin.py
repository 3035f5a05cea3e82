"""Registers the forced-decoding segmenters. Imports no torch."""

from rtseg_bench import SegmenterSpec, hookimpl
from rtseg_segmenters.forced_decoding.options import (
    ConfidenceOptions,
    EntropyOptions,
    SeparatorOptions,
    SurprisalOptions,
    TopKShiftOptions,
)

_ENGINES = "rtseg_segmenters.forced_decoding.segmenters"
_QUANTILES = tuple(range(0, 101, 10))
_MEAN_SHIFT_SPACE = {
    "quantile": _QUANTILES,
    "window": (1, 3, 6, 15, 30),
    "direction": ("fall", "rise"),
}


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    return [
        SegmenterSpec(
            "surprisal",
            f"{_ENGINES}:Surprisal",
            SurprisalOptions,
            description="Cuts where a language model's mean surprisal shifts",
            tuned_on=(),
            search_space=_MEAN_SHIFT_SPACE,
        ),
        SegmenterSpec(
            "entropy",
            f"{_ENGINES}:Entropy",
            EntropyOptions,
            description="Cuts where a language model's mean entropy shifts",
            tuned_on=(),
            search_space=_MEAN_SHIFT_SPACE,
        ),
        SegmenterSpec(
            "topk-shift",
            f"{_ENGINES}:TopKShift",
            TopKShiftOptions,
            description="Cuts where a language model's likeliest next tokens change most",
            tuned_on=(),
            search_space={"quantile": _QUANTILES, "window": (1, 6, 15)},
        ),
        SegmenterSpec(
            "flatness",
            f"{_ENGINES}:Flatness",
            SurprisalOptions,
            description="Cuts where mean surprisal shifts after a flat stretch",
            tuned_on=(),
            search_space=_MEAN_SHIFT_SPACE,
        ),
        SegmenterSpec(
            "separator",
            f"{_ENGINES}:Separator",
            SeparatorOptions,
            description='Cuts where a language model would rather write "Step"',
            tuned_on=(),
            search_space={
                "quantile": (85, 90, 93, 95, 96, 97, 98, 99),
                "prior_weight": (0, 2, 4, 8),
            },
        ),
        SegmenterSpec(
            "confidence",
            f"{_ENGINES}:Confidence",
            ConfidenceOptions,
            description="Cuts before the tokens that a language model finds least likely",
            tuned_on=(),
            search_space={"quantile": (0.5, 1, 2, 4, 8, 16, 32)},
        ),
    ]
