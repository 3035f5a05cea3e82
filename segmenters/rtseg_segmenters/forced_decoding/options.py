"""The options of the forced-decoding segmenters. Imports no torch."""

from typing import Literal

from pydantic import Field

from rtseg_segmenters.models.causal.options import DEFAULT_TOP_K, ReaderOptions

_MEAN_WINDOW = "Tokens averaged on each side of a candidate"


class SurprisalOptions(ReaderOptions):
    window: int = Field(15, ge=1, description=_MEAN_WINDOW)
    quantile: float = Field(10, ge=0, le=100, description="Percentage of the candidates to cut")
    direction: Literal["fall", "rise"] = Field(
        "fall", description="Cut where the signal falls most, or rises most"
    )


class EntropyOptions(SurprisalOptions):
    window: int = Field(30, ge=1, description=_MEAN_WINDOW)


class SeparatorOptions(ReaderOptions):
    quantile: float = Field(90, ge=0, le=100, description="Cut above this percentile of the tokens")
    prior_weight: float = Field(2, ge=0, description="What punctuation adds to a token's z-score")


class ConfidenceOptions(ReaderOptions):
    quantile: float = Field(2, ge=0, le=100, description="Percentage of the tokens to cut before")


class TopKShiftOptions(ReaderOptions):
    window: int = Field(15, ge=0, description="Tokens at each end of the trace that get no cut")
    quantile: float = Field(90, ge=0, le=100, description="Cut above this percentile of the shifts")
    top_k: int = Field(
        DEFAULT_TOP_K, ge=1, le=1000, description="Likeliest tokens compared at each step"
    )
