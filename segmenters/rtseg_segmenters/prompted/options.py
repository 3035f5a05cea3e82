"""The options of `prompted`, and the labels that follow from them."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from rtseg_bench import GENERIC, RF, Options, Role, Schema, find_schema, schema_for
from rtseg_segmenters.units import BaseUnit

ARGUMENT = Schema.from_definitions(
    "argument",
    {
        "premise": "Gives a fact, an assumption or a detail of the problem to build on.",
        "intermediate claim": "Draws a conclusion on the way to the answer.",
        "rebuttal/correction": "Challenges or corrects something said earlier.",
        "final claim": "States the answer.",
        "meta": "Speaks of the reasoning itself: plans it or comments on it.",
    },
)
_RESERVED = Schema("reserved", ("", "UNK"))


class PromptedOptions(Options):
    base_url: Annotated[str, Role.RUNTIME] = Field(
        description="The server that gets the traces, such as http://127.0.0.1:8000/v1"
    )
    model_name: str | None = Field(None, description="By default, the server's only model")
    labels: str | dict[str, str] | None = Field(
        None,
        description="A schema's name, or a JSON object of each label's definition; none to group",
    )
    seg_base_unit: BaseUnit = Field("sent", description="What gets a number")
    window: int = Field(40, ge=1, description="The most units in one request")
    examples: str | None = Field(None, description="Gold file or benchmark for few-shot examples")
    shots: int = Field(3, ge=1, description="How many passages of `examples` to show")
    parameters: dict[str, Any] = Field(
        {}, description="More fields for each request, as a JSON object; null removes one"
    )
    attempts: Annotated[int, Role.RUNTIME] = Field(
        3, ge=1, description="Invalid replies to a window before its trace fails"
    )
    retries: Annotated[int, Role.RUNTIME] = Field(
        5, ge=0, description="Retries of a request after a 429, a 5xx or a lost connection"
    )
    concurrency: Annotated[int, Role.RUNTIME] = Field(16, ge=1, description="Requests at a time")
    timeout: Annotated[float, Role.RUNTIME] = Field(600, gt=0, description="Seconds for a reply")
    api_key_env: Annotated[str | None, Role.RUNTIME] = Field(
        None, description="The environment variable that holds this server's key"
    )

    @property
    def label_schema(self) -> Schema | None:
        if isinstance(self.labels, str):
            return _schema_named(self.labels)
        return schema_for(self.labels or ())

    @property
    def definitions(self) -> dict[str, str]:
        """The labels that the model may choose from."""
        if not (schema := self.label_schema):
            return {}
        if isinstance(self.labels, dict):
            return {schema.spell(label): text for label, text in self.labels.items()}
        never_in_a_trace = "Context" if schema in (RF, GENERIC) else None
        return {k: schema.definitions.get(k, "") for k in schema.labels if k != never_in_a_trace}

    @field_validator("base_url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        parts = urlsplit(url := url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected an address such as http://127.0.0.1:8000/v1")
        if parts.username is not None or parts.query or parts.fragment:
            raise ValueError("give the address alone; the key comes from the environment")
        return url.rstrip("/").removesuffix("/chat/completions")

    @field_validator("labels", mode="before")
    @classmethod
    def _check_labels(cls, labels: Any) -> Any:
        if isinstance(labels, str):
            _schema_named(labels)
        elif labels is not None:
            if not isinstance(labels, dict | list | tuple) or not all(
                isinstance(label, str) for label in labels
            ):
                raise ValueError('expected a name, or an object such as {"Plan": "Says what next"}')
            if len(labels) < 2:
                raise ValueError("give at least two labels")
            if len(set(map(Schema("own", tuple(labels)).spell, labels))) < len(labels):
                raise ValueError("a label is given twice; case, spaces and hyphens do not count")
            if any(_RESERVED.fits([label]) for label in labels):
                raise ValueError("a blank label, or UNK, means that there is no label")
        return dict.fromkeys(labels, "") if isinstance(labels, list | tuple) else labels

    @field_validator("examples", mode="before")
    @classmethod
    def _accept_a_path(cls, examples: object) -> str | None:
        return None if examples is None else str(examples)

    @field_validator("parameters")
    @classmethod
    def _check_parameters(cls, parameters: dict[str, Any]) -> dict[str, Any]:
        if taken := parameters.keys() & {"model", "messages", "stream"}:
            raise ValueError(f"{min(taken)} is set by prompted itself")
        return parameters


def _schema_named(name: str) -> Schema:
    if schema := find_schema(name) or (ARGUMENT if name.lower() == ARGUMENT.name else None):
        return schema
    raise ValueError(
        f"unknown schema {name!r}; give rf, ta, generic, episodes, argument, a plug-in's schema,"
        ' none, or JSON such as {"Plan": "Says what comes next.", "Work": "Carries it out."}'
    )
