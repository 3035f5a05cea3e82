"""The zero-shot engines' options, and the hypotheses that follow from them. Imports no torch."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, field_validator, model_validator

from rtseg_bench import GENERIC, RF, TA, Schema, schema_for
from rtseg_segmenters.models.options import ModelOptions

Value = TypeVar("Value")

DEFAULT_MODEL = "facebook/bart-large-mnli"
CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
CALIBRATION = json.loads(CALIBRATION_FILE.read_text(encoding="utf-8"))
_SLOT = re.compile(r"\{(?:label)?\}")
_RESERVED = Schema("reserved", ("", "UNK"))


def _split_at_commas(labels: object) -> object:
    if not isinstance(labels, str):
        return labels
    if labels.lstrip().startswith("["):
        raise ValueError('this is not a JSON list, such as ["Plan", "Check"]')
    return [label.strip() for label in labels.split(",") if label.strip()]


Labels = Annotated[
    tuple[str, ...],
    BeforeValidator(_split_at_commas),
    Field(description="A JSON list, or names with commas between them"),
]
Template = Annotated[str, Field(description="{} stands for each label, or for its description")]
Descriptions = Annotated[
    dict[str, str], Field(description="A JSON object: each label's wording in the hypothesis")
]
Priors = Annotated[
    dict[str, float] | Literal["centred", "shipped"] | None,
    Field(description="What to subtract from each label's logit: a JSON object, or a named set"),
]


class ZeroShotOptions(ModelOptions):
    model_name: str = Field(DEFAULT_MODEL, description="NLI model: Hugging Face id or local folder")
    seg_base_unit: Literal["sent", "clause"] = Field("sent", description="What gets a label")
    labels: Labels = GENERIC.labels
    hypothesis_template: Template = "This example is {}."
    descriptions: Descriptions = Field({})
    priors: Priors = None

    @property
    def label_schema(self) -> Schema | None:
        return GENERIC if set(self.labels) == set(GENERIC.labels) else schema_for(self.labels)

    @property
    def hypotheses(self) -> dict[str, str]:
        descriptions = self._by_label(self.descriptions)
        around = _SLOT.split(self.hypothesis_template)
        return {label: descriptions.get(label, label).join(around) for label in self.labels}

    @property
    def fixed_priors(self) -> list[float] | None:
        """A number for each label, or None where the model has yet to be measured."""
        if self.priors == "centred":
            return None
        given = self._shipped_priors() if self.priors == "shipped" else self.priors or {}
        priors = self._by_label(given)
        return [priors.get(label, 0.0) for label in self.labels]

    def _by_label(self, values: Mapping[str, Value]) -> dict[str, Value]:
        own = Schema("own", self.labels)
        return {own.spell(key): value for key, value in values.items() if own.fits([key])}

    def _shipped_priors(self) -> dict[str, float]:
        model = CALIBRATION["model"]
        if self.model_name == model and self.revision in (None, CALIBRATION["revision"]):
            for fitted in CALIBRATION["schemas"].values():
                if self.hypotheses == {
                    label: CALIBRATION["template"].format(description)
                    for label, description in fitted["descriptions"].items()
                }:
                    return dict(fitted["priors"])
        raise ValueError(
            f"the shipped priors hold only for {model} with the calibrated engines' labels,"
            " template and descriptions; set priors=centred, priors=none or your own numbers"
        )

    @field_validator("labels")
    @classmethod
    def _check_labels(cls, labels: tuple[str, ...]) -> tuple[str, ...]:
        if len(labels) < 2:
            raise ValueError("give at least two labels")
        spellings = Counter(map(Schema("own", labels).spell, labels))
        for label, count in spellings.items():
            if count > 1:
                raise ValueError(f"{label!r} is given twice; case, spaces and hyphens do not count")
            if _RESERVED.fits([label]):
                raise ValueError(f"{label!r} means that there is no label")
        return labels

    @field_validator("hypothesis_template")
    @classmethod
    def _check_template(cls, template: str) -> str:
        if not _SLOT.search(template):
            raise ValueError("it needs {} where the label goes")
        return template

    @field_validator("priors", mode="before")
    @classmethod
    def _check_priors(cls, priors: object) -> object:
        if not isinstance(priors, dict) and priors not in (None, "centred", "shipped"):
            raise ValueError('expected none, centred, shipped or an object such as {"Fact": 0.5}')
        return priors

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        own = Schema("own", self.labels)
        for name in ("descriptions", "priors"):
            given = getattr(self, name)
            if isinstance(given, dict) and given != type(self).model_fields[name].default:
                for key in given:
                    if not own.fits([key]):
                        raise ValueError(f"{name}: {key!r} is not one of {', '.join(self.labels)}")
        [(hypothesis, count)] = Counter(self.hypotheses.values()).most_common(1)
        if count > 1:
            raise ValueError(f"two labels have the same hypothesis, {hypothesis!r}")
        if self.priors == "shipped":
            self._shipped_priors()
        return self


class RfOptions(ZeroShotOptions):
    labels: Labels = RF.labels


class TaOptions(ZeroShotOptions):
    labels: Labels = TA.labels


class CalibratedRfOptions(ZeroShotOptions):
    labels: Labels = tuple(CALIBRATION["schemas"]["rf"]["descriptions"])
    hypothesis_template: Template = CALIBRATION["template"]
    descriptions: Descriptions = CALIBRATION["schemas"]["rf"]["descriptions"]
    priors: Priors = "shipped"


class CalibratedTaOptions(ZeroShotOptions):
    labels: Labels = tuple(CALIBRATION["schemas"]["ta"]["descriptions"])
    hypothesis_template: Template = CALIBRATION["template"]
    descriptions: Descriptions = CALIBRATION["schemas"]["ta"]["descriptions"]
    priors: Priors = "shipped"
