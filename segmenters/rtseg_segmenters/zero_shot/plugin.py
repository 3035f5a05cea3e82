"""Registers the zero-shot engines. Imports no torch."""

from rtseg_bench import GENERIC, RF, TA, SegmenterSpec, hookimpl
from rtseg_segmenters.zero_shot.options import RfOptions, TaOptions, ZeroShotOptions

F = "rtseg_segmenters.zero_shot.segmenter:ZeroShotSegmenter"


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    return [
        SegmenterSpec("zeroshot", F, ZeroShotOptions, GENERIC, tuned_on=()),
        SegmenterSpec("zeroshot-rf", F, RfOptions, RF, tuned_on=()),
        SegmenterSpec("zeroshot-ta", F, TaOptions, TA, tuned_on=()),
    ]
