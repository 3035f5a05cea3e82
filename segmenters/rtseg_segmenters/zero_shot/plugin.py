"""Registers the zero-shot segmenters. Imports no torch."""

from functools import partial

from rtseg_bench import GENERIC, RF, TA, SegmenterSpec, hookimpl
from rtseg_segmenters.development import BASE_UNITS
from rtseg_segmenters.zero_shot import options

_spec = partial(
    SegmenterSpec,
    factory="rtseg_segmenters.zero_shot.segmenter:ZeroShotSegmenter",
    developed_on=BASE_UNITS,
)
_plain = partial(_spec, tuned_on=())
_calibrated = partial(_spec, tuned_on=("starter", "r1-ta"))


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    return [
        _plain(
            "zeroshot",
            options=options.ZeroShotOptions,
            schema=GENERIC,
            description="Labels units with an NLI model, from seven generic labels or your own",
        ),
        _plain(
            "zeroshot-rf",
            options=options.RfOptions,
            schema=RF,
            description="zeroshot with the ReasoningFlow labels",
        ),
        _plain(
            "zeroshot-ta",
            options=options.TaOptions,
            schema=TA,
            description="zeroshot with the Thought Anchors labels",
        ),
        _calibrated(
            "zeroshot-rf-calibrated",
            options=options.CalibratedRfOptions,
            schema=RF,
            description="zeroshot-rf with a description and a fitted prior for each label",
        ),
        _calibrated(
            "zeroshot-ta-calibrated",
            options=options.CalibratedTaOptions,
            schema=TA,
            description="zeroshot-ta with a description and a fitted prior for each label",
        ),
    ]
