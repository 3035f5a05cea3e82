"""The options of the semantic segmenters. Imports no torch."""

from typing import Literal

from pydantic import Field

from rtseg_segmenters.models.options import ModelOptions


class _UnitOptions(ModelOptions):
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = Field(
        "float32", description="A shorter type is faster, and moves a few cuts"
    )
    seg_base_unit: Literal["sent", "clause"] = Field("sent", description="What the model compares")


class EmbeddingOptions(_UnitOptions):
    model_name: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="Mean-pooled embedding model: Hugging Face id or local folder",
    )


class SemanticShiftOptions(EmbeddingOptions):
    threshold: float = Field(
        0.8, ge=-1, le=1, description="Cut below this cosine similarity; higher cuts more"
    )


class TopicOptions(EmbeddingOptions):
    dimensions: int = Field(5, ge=1, description="Principal components that are clustered")
    min_cluster_size: int = Field(20, ge=2, description="Fewest units in a topic")


class EntailmentOptions(_UnitOptions):
    model_name: str = Field(
        "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
        description="NLI model: Hugging Face id or local folder",
    )
    min_support: float = Field(0.25, ge=0, le=1, description="A unit needs this much to join")
    max_drop: float = Field(
        0.15, ge=0, le=1, description="How far below its step's level a unit's support may lie"
    )
