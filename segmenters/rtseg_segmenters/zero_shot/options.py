"""The zero-shot engines' options. Imports no torch."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from rtseg_bench import GENERIC, RF, TA, Schema, schema_for
from rtseg_segmenters.models.options import ModelOptions

DEFAULT_MODEL = "facebook/bart-large-mnli"
_SLOT = re.compile(r"\{(?:label)?\}")


class ZeroShotOptions(ModelOptions):
    model_name: str = Field(DEFAULT_MODEL, description="NLI model: Hugging Face id or local folder")
    seg_base_unit: Literal["sent", "clause"] = Field("sent", description="What gets a label")
    labels: tuple[str, ...] = Field(GENERIC.labels, description="JSON list, or comma-separated")
    hypothesis_template: str = Field(
        "This example is {}.", description="{} stands for the label, or for its description"
    )
    descriptions: dict[str, str] = Field({}, description="Label: its wording in the hypothesis")
    priors: dict[str, float] = Field({}, description="Label: what to subtract from its logit")

    @field_validator("labels", mode="before")
    @classmethod
    def _split_at_commas(cls, labels: object) -> object:
        if not isinstance(labels, str):
            return labels
        return [label.strip() for label in labels.split(",") if label.strip()]

    @property
    def label_schema(self) -> Schema:
        return GENERIC if self.labels == GENERIC.labels else schema_for(self.labels)

    @property
    def hypotheses(self) -> list[str]:
        return [
            self.descriptions.get(label, label).join(_SLOT.split(self.hypothesis_template))
            for label in self.labels
        ]

    @property
    def offsets(self) -> list[float]:
        return [self.priors.get(label, 0.0) for label in self.labels]


class RfOptions(ZeroShotOptions):
    labels: tuple[str, ...] = RF.labels


class TaOptions(ZeroShotOptions):
    labels: tuple[str, ...] = TA.labels
