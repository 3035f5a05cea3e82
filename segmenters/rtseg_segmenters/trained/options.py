"""The options of the trained segmenters. Imports no numpy."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt

from rtseg_bench import TrainedOptions
from rtseg_segmenters.models.causal.options import ReaderOptions

_TRAINING_DEFAULTS = {"layers": (15,), "max_kv_tokens": 128}


class LexicalOptions(TrainedOptions):
    threshold: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Cut above this probability; null: the boundaries with the best expected F1",
    )


class ProbeOptions(LexicalOptions, ReaderOptions):
    layers: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)] | Literal["auto"] = Field(
        "auto", description="Layers whose states are read; auto: the weights', or 15 in training"
    )
    max_kv_tokens: PositiveInt | Literal["auto"] | None = Field(  # type: ignore[assignment]
        "auto",
        description="Trace tokens that a token sees; null: all; auto: the weights', or 128 in"
        " training",
    )

    def resolved(self, fitted: Mapping[str, Any]) -> Self:
        """With each `auto` replaced by the setting that weights were fitted with, if any."""
        auto = {
            name: fitted.get(name, default)
            for name, default in _TRAINING_DEFAULTS.items()
            if getattr(self, name) == "auto"
        }
        return self.model_validate(dict(self) | auto)
