"""From --set KEY=VALUE and NAME.KEY=VALUE to the options of segmenters and their members."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from rtseg_bench.core.errors import InputError
from rtseg_bench.plugins.options import MODEL_OPTION, Options, Role, accepts, role_of

Settings = Mapping[str, Any]
"""Values by KEY or NAME.KEY. A later one overrides an earlier one."""


class Typed(str):
    """A value as it was typed. What it means depends on the option that gets it."""

    __slots__ = ()


def parse_settings(settings: Sequence[str], model: str | None = None) -> dict[str, Any]:
    parsed: dict[str, Any] = {MODEL_OPTION: Typed(model)} if model else {}
    for key, text in map(split_setting, settings):
        parsed.pop(key, None)
        parsed[key] = Typed(text)
    return parsed


def split_setting(setting: str) -> tuple[str, str]:
    key, equals, text = setting.partition("=")
    if not equals or not key.strip():
        # What follows a mistyped sign may be a secret.
        start = re.split(r"[:\s]", setting)[0][:20]
        raise InputError(f"expected KEY=VALUE, got something else at {start!r}")
    return key.strip(), text


def scope_and_key(setting: str) -> tuple[str, str]:
    scope, _, key = setting.rpartition(".")
    return scope, key.replace("-", "_")


def in_scope(setting: str, names: Sequence[str]) -> bool:
    """Whether a setting is meant for the last of `names`, each a member of the one before."""
    scope = scope_and_key(setting)[0]
    return not scope or f".{scope}." in f".{'.'.join(names)}."


def claim(
    kind: type[Options], names: Sequence[str], settings: Settings
) -> dict[str, tuple[str, Any]]:
    """The option and value that each setting gives the segmenter, if it has that option."""
    keys = {each: scope_and_key(each)[1] for each in settings if in_scope(each, names)}
    return {
        setting: (key, parse_value(kind, key, settings[setting]))
        for setting, key in keys.items()
        if accepts(kind, key)
    }


def parse_value(kind: type[Options], key: str, value: Any) -> Any:
    """JSON where it parses, else the text itself; a text option takes any text as it is."""
    if not isinstance(value, Typed):
        return value
    text, field = str(value), kind.model_fields.get(key)
    hint = field.annotation if field else Any
    if (
        hint in (str, Path, SecretStr)
        or (hint in (str | None, Path | None, SecretStr | None) and text != "null")
        or (hint is Any and role_of(kind, key) == Role.SECRET)
    ):
        return text
    try:
        return json.loads(
            {"none": "null", "true": "true", "false": "false"}.get(text.lower(), text)
        )
    except ValueError:
        return text
