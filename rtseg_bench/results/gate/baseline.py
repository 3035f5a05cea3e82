"""The baseline file: small, diffable and free of trace text, for users to commit."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, field_validator

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.core.files import write_atomically
from rtseg_bench.formats.records import open_binary, parse_json
from rtseg_bench.metrics.catalogue import METRICS
from rtseg_bench.results.model import Result
from rtseg_bench.results.store import load_results
from rtseg_bench.statistics.changes import trace_values

_MARK = "baseline_version"
_LIST_OF_NUMBERS = re.compile(r"\[\n((?: +(?:null|[-+.e\d]+),?\n)+) *\]")


class BaselineEntry(BaseModel, defer_build=True):
    """As much of a result as the gate needs."""

    title: str
    segmenter: str
    benchmark: str
    signature: str = Field(pattern=r"^\w+:[^|]+(\|\w+:[^|]+)*$")
    uses_model: bool
    failed: list[str] = []
    metrics: dict[str, float]
    traces: dict[str, list[float | None]]
    """Each trace's values, in the order of the metrics' names in `columns`."""
    columns: str

    @field_validator("metrics")
    @classmethod
    def _known(cls, metrics: dict[str, float]) -> dict[str, float]:
        if unknown := metrics.keys() - METRICS.keys():
            raise ValueError(f"unknown metric {min(unknown)!r}")
        return metrics

    @classmethod
    def of(cls, result: Result) -> Self:
        metrics = {name: value for name, value in result.metrics.items() if value is not None}
        columns = [trace_values(METRICS[name], result.traces) for name in metrics]
        return cls(
            title=result.title,
            segmenter=result.segmenter.name,
            benchmark=result.benchmark.name,
            signature=result.signature,
            uses_model=result.segmenter.model is not None,
            failed=[trace.id for trace in result.traces if trace.error is not None],
            metrics={name: round(value, 10) for name, value in metrics.items()},
            traces={t.id: [column.get(t.id) for column in columns] for t in result.traces},
            columns=" ".join(metrics),
        )

    def values_of(self, metric: str) -> dict[str, float]:
        names = self.columns.split()
        rows = {key: dict(zip(names, row, strict=False)) for key, row in self.traces.items()}
        return {key: value for key, row in rows.items() if (value := row.get(metric)) is not None}


class _Baseline(BaseModel, defer_build=True):
    baseline_version: Literal[1]
    results: list[BaselineEntry] = Field(min_length=1)


def load_entries(source: str) -> list[BaselineEntry]:
    """From a baseline file, or from anything that holds results; oldest first."""
    baseline = _read_baseline(Path(source))
    return (
        baseline.results
        if baseline
        else [BaselineEntry.of(each) for each in load_results([source])]
    )


def write_baseline(path: Path, entries: Sequence[BaselineEntry]) -> None:
    if path.exists() and not _read_baseline(path):
        raise InputError(f"{path} is not a baseline file, so --update will not replace it")
    newest = {(entry.benchmark, entry.title): entry for entry in entries}
    if incomplete := [entry for entry in newest.values() if entry.failed]:
        raise InputError(
            f"{incomplete[0].title} on {incomplete[0].benchmark} is incomplete,"
            " so it cannot be a baseline"
        )
    baseline = _Baseline(baseline_version=1, results=[newest[key] for key in sorted(newest)])
    text = json.dumps(baseline.model_dump(exclude_defaults=True), indent=1)
    # A line for each trace: a diff then names the traces that moved.
    write_atomically(
        path, _LIST_OF_NUMBERS.sub(lambda m: f"[{''.join(m[1].split())}]", text) + "\n"
    )


def _read_baseline(path: Path) -> _Baseline | None:
    if not path.is_file():
        return None
    with open_binary(path) as file, error_context(str(path)):
        document = parse_json(file.read())
        is_baseline = isinstance(document, dict) and _MARK in document
        return _Baseline.model_validate(document) if is_baseline else None
