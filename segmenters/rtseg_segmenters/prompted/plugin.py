"""Registers `prompted`. Imports no client."""

from rtseg_bench import SegmenterSpec, hookimpl
from rtseg_segmenters.development import BASE_UNITS
from rtseg_segmenters.prompted.options import PromptedOptions


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    return [
        SegmenterSpec(
            "prompted",
            "rtseg_segmenters.prompted.segmenter:PromptedSegmenter",
            PromptedOptions,
            description="A chat model behind an OpenAI-compatible server labels or groups units",
            tuned_on=("starter",),
            developed_on=BASE_UNITS,
        )
    ]
