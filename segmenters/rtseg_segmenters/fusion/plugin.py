"""Registers `fusion`."""

from typing import get_args

from rtseg_bench import SegmenterSpec, hookimpl
from rtseg_segmenters.fusion.options import FusionOptions, Rule


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    return [
        SegmenterSpec(
            "fusion",
            "rtseg_segmenters.fusion.segmenter:Fusion",
            FusionOptions,
            description="Combines the boundaries and labels of other segmenters",
            tuned_on=(),
            search_space={"rule": get_args(Rule)},
        )
    ]
