"""The options of the trained segmenters. Imports no numpy."""

from pydantic import Field, NonNegativeInt

from rtseg_bench import TrainedOptions
from rtseg_segmenters.models.causal.options import ReaderOptions


class LexicalOptions(TrainedOptions):
    threshold: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Cut above this probability; null: the cuts with the best expected F1",
    )


class ProbeOptions(LexicalOptions, ReaderOptions):
    layers: tuple[NonNegativeInt, ...] = Field(
        (15, 18, 21), min_length=1, description="Layers whose states are read, fixed by training"
    )
