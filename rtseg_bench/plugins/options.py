"""A segmenter's typed options, and what each one means for a result."""

import json
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError

from rtseg_bench.core.errors import InputError, MissingOptionError, describe, unknown_name
from rtseg_bench.core.privacy import keep_secret, names_a_secret, without_secrets

MODEL_OPTION = "model_name"
"""What --model sets."""


class Role(Enum):
    """Declared as in `concurrency: Annotated[int, Role.RUNTIME] = 8`."""

    TUNING = auto()
    """It can move the score, so changing it needs a statement of what it was chosen on."""
    MODEL = auto()
    """It chooses the model or weights. It is part of the row's name, and needs no statement."""
    RUNTIME = auto()
    """Where and how the work is done. The row stays the same, and a run may resume with another."""
    SECRET = auto()
    """It reaches no file, title or message."""


# A plain function has no spec to declare these in.
_USUAL_ROLES = dict.fromkeys((MODEL_OPTION, "revision", "dtype", "weights"), Role.MODEL) | {
    "device": Role.RUNTIME
}


class Options(BaseModel):
    """Subclass this with a typed field for each option. Unknown keys are refused."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, protected_namespaces=(), defer_build=True
    )


class TrainedOptions(Options):
    """The options of a trainable segmenter.

    Users give the folder that `train` wrote. The factory is given the part of it that one call
    of the trainer filled.
    """

    weights: Annotated[Path | None, Role.MODEL] = Field(
        None, description="Folder written by `rtseg-bench train`"
    )


def role_of(kind: type[Options], key: str) -> Role:
    field = kind.model_fields.get(key)
    hints = {field.annotation, *get_args(field.annotation)} if field else set()
    if declared := field and [each for each in field.metadata if isinstance(each, Role)]:
        return declared[-1]
    if SecretStr in hints or (names_a_secret(key) and not hints & {int, float, bool}):
        return Role.SECRET
    return _USUAL_ROLES.get(key, Role.TUNING)


def accepts(kind: type[Options], key: str) -> bool:
    return key in kind.model_fields or kind.model_config.get("extra") == "allow"


def validate_options(name: str, kind: type[Options], values: Mapping[str, Any]) -> Options:
    for key, value in values.items():
        if not accepts(kind, key):
            raise unknown_name(f"{name} option", key, kind.model_fields)
        keep_secret(value, only_named=role_of(kind, key) != Role.SECRET)
    try:
        options = kind.model_validate(dict(values))
    except ValidationError as error:
        faults = error.errors()
        if all(fault["type"] == "missing" and len(fault["loc"]) == 1 for fault in faults):
            missing = " and ".join(str(fault["loc"][0]) for fault in faults)
            raise MissingOptionError(f"{name} needs the option {missing}") from None
        raise InputError(f"bad option for {name}: {describe(error)}") from None
    # A default may be a secret too, read from the environment.
    for key, value in options:
        if role_of(kind, key) == Role.SECRET:
            keep_secret(value.get_secret_value() if isinstance(value, SecretStr) else value)
    return options


def options_with(options: Options, *roles: Role) -> dict[str, Any]:
    """The options that have one of these roles, as JSON without secrets."""
    values = options.model_dump(mode="json", warnings=False, fallback=repr)
    kind = type(options)
    return {k: without_secrets(value) for k, value in values.items() if role_of(kind, k) in roles}


def changed_options(options: Options, *roles: Role) -> dict[str, Any]:
    """Those of `options_with` that differ from the segmenter's defaults."""
    fields = type(options).model_fields
    return {
        key: value
        for key, value in options_with(options, *roles).items()
        if key not in fields
        or getattr(options, key) != fields[key].get_default(call_default_factory=True)
    }


def as_setting(key: str, value: Any) -> str:
    """The KEY=VALUE that gives this value."""
    return f"{key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
