import json
from typing import Any

import typer
from pydantic.fields import FieldInfo

from rtseg_bench.cli import flags
from rtseg_bench.core.privacy import HIDDEN, without_secrets
from rtseg_bench.plugins.options import Role, role_of
from rtseg_bench.plugins.registry import Registry, installed
from rtseg_bench.plugins.segmenter import SegmenterSpec


def command(as_json: flags.Json = False) -> None:
    """Segmenters with their options, benchmarks, schemas, and any plug-in that failed to load."""
    from rtseg_bench.cli.output import say, show, show_json

    registry = installed()
    listing = _listing(registry)
    if as_json:
        show_json(listing)
    else:
        show(*_as_text(listing))
    duplicates = registry.duplicates()
    for complaint in duplicates:
        say(f"error: {complaint}")
    if duplicates:
        raise typer.Exit(2)


def _listing(registry: Registry) -> dict[str, Any]:
    return {
        "segmenters": [
            {
                "name": spec.name,
                "schema": spec.schema and spec.schema.name,
                "description": spec.description,
                "trainable": spec.trainer is not None,
                "tuned_on": spec.tuned_on,
                "developed_on": spec.developed_on,
                "options": _options(spec),
            }
            for spec in registry.segmenters.specs()
        ],
        "benchmarks": [
            {"name": spec.name, "schema": spec.schema and spec.schema.name, "suites": spec.suites}
            | vars(spec.card)
            for spec in registry.benchmarks.specs()
        ],
        "schemas": {
            schema.name: {label: schema.definitions.get(label, "") for label in schema.labels}
            for schema in registry.schemas.specs()
        },
        "metrics": [spec.name for spec in registry.metrics.specs()],
        "broken": registry.broken,
    }


def _options(spec: SegmenterSpec) -> dict[str, Any]:
    return {
        name: _option(field, role_of(spec.options, name))
        for name, field in spec.options.model_fields.items()
    }


def _option(field: FieldInfo, role: Role) -> dict[str, Any]:
    option = {"description": field.description, "role": role.name.lower()}
    if field.is_required():
        return option
    default = json.loads(json.dumps(field.get_default(call_default_factory=True), default=str))
    return option | {
        "default": HIDDEN if default and role == Role.SECRET else without_secrets(default)
    }


def _as_text(listing: dict[str, Any]) -> list[str]:
    from textwrap import fill, shorten

    from rtseg_bench.report.plain_text import printable, terminal_table

    lines = ["Segmenters (`list --json` describes each option)"]
    for entry in listing["segmenters"]:
        schema = f" [{entry['schema']}]" if entry["schema"] else ""
        lines.append(printable(f"  {entry['name']}{schema}: {entry['description']}"))
        defaults = [
            f"{name}={shorten(json.dumps(option['default']), 60, placeholder='...')}"
            if "default" in option
            else f"{name} (required)"
            for name, option in entry["options"].items()
        ]
        if defaults:
            indent = " " * 6
            text = ", ".join(defaults)
            lines.append(
                fill(
                    text,
                    100,
                    initial_indent=indent,
                    subsequent_indent=indent,
                    break_on_hyphens=False,
                )
            )
    rows = [
        [entry["name"], entry["schema"] or "", " ".join(entry["suites"]), entry["labelled_by"]]
        for entry in listing["benchmarks"]
    ]
    blocks = ["\n".join(lines), terminal_table(["Benchmark", "Schema", "Suites", "Gold"], rows)]
    labels = [
        ["" if place else name, *definition]
        for name, definitions in listing["schemas"].items()
        for place, definition in enumerate(definitions.items())
    ]
    blocks.append(terminal_table(["Schema", "Label", "Definition"], labels))
    if listing["metrics"]:
        blocks.append(f"Metrics from plug-ins: {', '.join(listing['metrics'])}")
    if listing["broken"]:
        blocks.append(terminal_table(["Broken plug-in", "Cause"], listing["broken"].items()))
    return blocks
