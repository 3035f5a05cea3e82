"""From KEY=VALUE on a command line to a segmenter's typed options."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rtseg_bench.core.errors import InputError, describe, unknown_name
from rtseg_bench.plugins.segmenter import Options, SegmenterSpec

MODEL_OPTION = "model_name"
HARDWARE_OPTIONS = ("device", "dtype")


def accepts(spec: SegmenterSpec, key: str) -> bool:
    return key in spec.options.model_fields or spec.options.model_config.get("extra") == "allow"


def validated_options(spec: SegmenterSpec, values: Mapping[str, Any]) -> Options:
    for key in values:
        if not accepts(spec, key):
            raise unknown_name(f"{spec.name} option", key, spec.options.model_fields)
    try:
        return spec.options.model_validate(dict(values))
    except ValidationError as error:
        raise InputError(f"bad option for {spec.name}: {describe(error)}") from None


def as_json(options: Options) -> dict[str, Any]:
    return options.model_dump(mode="json", warnings=False, fallback=repr)


def changed_options(options: Options) -> dict[str, Any]:
    """The options that differ from the segmenter's defaults."""
    fields = type(options).model_fields
    return {
        key: value
        for key, value in as_json(options).items()
        if key not in fields
        or getattr(options, key) != fields[key].get_default(call_default_factory=True)
    }


def parse_value(spec: SegmenterSpec, key: str, text: str) -> Any:
    """JSON where it parses, else the text itself; a text option takes any text as it is."""
    field = spec.options.model_fields.get(key)
    hint = field.annotation if field else None
    if hint in (str, Path) or (hint in (str | None, Path | None) and text != "null"):
        return text
    try:
        return json.loads(
            {"none": "null", "true": "true", "false": "false"}.get(text.lower(), text)
        )
    except ValueError:
        return text


def split_setting(setting: str) -> tuple[str, str]:
    key, equals, text = setting.partition("=")
    if not equals or not key.strip():
        raise InputError(f"expected KEY=VALUE, got {setting!r}")
    return key.strip(), text


def share_settings(
    specs: Sequence[SegmenterSpec], settings: Sequence[str], model: str | None = None
) -> list[dict[str, Any]]:
    """Each spec's values. KEY=VALUE goes to all that have the option, NAME.KEY=VALUE to one."""
    values: list[dict[str, Any]] = [{} for _ in specs]
    for setting in [*([f"{MODEL_OPTION}={model}"] if model else []), *settings]:
        full_key, text = split_setting(setting)
        scope, _, key = full_key.rpartition(".")
        key = key.replace("-", "_")
        named = [index for index, spec in enumerate(specs) if scope in ("", spec.name)]
        if not named:
            raise unknown_name("segmenter in --set", scope, (spec.name for spec in specs))
        takers = [index for index in named if accepts(specs[index], key)]
        if not takers:
            known = {name for index in named for name in specs[index].options.model_fields}
            raise unknown_name(f"{' or '.join(specs[i].name for i in named)} option", key, known)
        for index in takers:
            values[index][key] = parse_value(specs[index], key, text)
    return values


def as_setting(key: str, value: Any) -> str:
    """The KEY=VALUE that gives this value."""
    return f"{key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
