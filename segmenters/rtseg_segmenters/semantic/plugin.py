"""Registers `semantic-shift`. Imports no torch."""

from typing import Literal

from pydantic import Field

from rtseg_bench import SegmenterSpec, hookimpl
from rtseg_segmenters.development import BASE_UNITS
from rtseg_segmenters.models.options import ModelOptions

THRESHOLDS = tuple(step / 20 for step in range(2, 20))


class SemanticShiftOptions(ModelOptions):
    model_name: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="Mean-pooled embedding model: Hugging Face id or local folder",
    )
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = Field(
        "float32", description="A shorter type is faster, and moves a few cuts"
    )
    seg_base_unit: Literal["sent", "clause"] = Field("sent", description="What gets an embedding")
    threshold: float = Field(
        0.8, ge=-1, le=1, description="Cut below this cosine similarity; higher cuts more"
    )


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    return [
        SegmenterSpec(
            "semantic-shift",
            "rtseg_segmenters.semantic.segmenter:SemanticShiftSegmenter",
            SemanticShiftOptions,
            description="Cuts where a unit's embedding moves away from the running segment's",
            tuned_on=("starter", "r1-ta"),
            developed_on=BASE_UNITS,
            search_space={"threshold": THRESHOLDS},
        )
    ]
