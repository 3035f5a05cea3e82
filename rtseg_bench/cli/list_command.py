import json
from typing import Any

import typer

from rtseg_bench.cli import flags
from rtseg_bench.plugins.registry import Registry, installed
from rtseg_bench.plugins.segmenter import SegmenterSpec


def command(as_json: flags.Json = False) -> None:
    """Segmenters with their options, benchmarks, and any plug-in that failed to load."""
    from rtseg_bench.cli.output import say, show, show_json

    registry = installed()
    listing = _listing(registry)
    if as_json:
        show_json(listing)
    else:
        show(*_as_text(listing))
    duplicates = [
        *registry.segmenters.duplicates().values(),
        *registry.benchmarks.duplicates().values(),
    ]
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
                "options": _options(spec),
            }
            for spec in registry.segmenters.specs()
        ],
        "benchmarks": [
            {"name": spec.name, "schema": spec.schema and spec.schema.name, "suites": spec.suites}
            | vars(spec.card)
            for spec in registry.benchmarks.specs()
        ],
        "broken": registry.broken,
    }


def _options(spec: SegmenterSpec) -> dict[str, Any]:
    return {
        name: {"description": field.description}
        | (
            {}
            if field.is_required()
            else {
                "default": json.loads(
                    json.dumps(field.get_default(call_default_factory=True), default=str)
                )
            }
        )
        for name, field in spec.options.model_fields.items()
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
    if listing["broken"]:
        blocks.append(terminal_table(["Broken plug-in", "Cause"], listing["broken"].items()))
    return blocks
