"""The baseline file: small, diffable and free of trace text, for users to commit."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, field_validator

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.core.files import write_atomically
from rtseg_bench.formats.records import open_binary, parse_json
from rtseg_bench.metrics.catalogue import MAIN_METRIC, all_metrics, metric_named
from rtseg_bench.metrics.matching import precision_recall_f1
from rtseg_bench.results.changed_boundaries import Starts, segment_starts
from rtseg_bench.results.identity import Identity
from rtseg_bench.results.model import Result
from rtseg_bench.results.store import load_results
from rtseg_bench.statistics.changes import label_values, trace_values

MAX_STARTS = 5000
"""A result keeps the segments of its first traces up to this many, so that the file stays small."""
_NOISE, _ROUNDING_OF_TRACES = 1e-8, 6e-5
_MARK = "baseline_version"
_LIST_OF_NUMBERS = re.compile(r"\[\n((?: +(?:null|[-+.e\d]+),?\n)+) *\]")


class BaselineEntry(BaseModel, defer_build=True):
    """As much of a result as the gate needs."""

    title: str
    segmenter: str
    origin: str | None = None
    was_run: bool = Field(False, exclude=True)
    benchmark: str
    gold: str | None = None
    signature: str = Field(pattern=r"^\w+:[^|]+(\|\w+:[^|]+)*$")
    uses_model: bool
    failed: list[str] = []
    metrics: dict[str, float]
    traces: dict[str, list[float | None]]
    """Each trace's values, in the order of the metrics' names in `columns`."""
    columns: str
    labels: dict[str, float] = {}
    """Each label's F1."""
    steps: dict[str, Annotated[str, Field(pattern=r"^[0-9]{1,9}( [0-9]{1,9})*$")]] = {}
    """How far each predicted segment starts from the last: one change alters one or two numbers."""
    _result: Result | None = None

    @field_validator("metrics")
    @classmethod
    def _known(cls, metrics: dict[str, float]) -> dict[str, float]:
        if unknown := metrics.keys() - all_metrics().keys():
            raise ValueError(f"unknown metric {min(unknown)!r}; is its plug-in installed?")
        return metrics

    @property
    def identity(self) -> Identity:
        return Identity(self.title, self.origin, self.signature, self.gold or self.benchmark)

    @property
    def result(self) -> Result | None:
        """None for an entry of a baseline file."""
        return self._result

    @property
    def starts(self) -> Starts:
        if self.result:
            return segment_starts(self.result)
        return {key: [*accumulate(map(int, own.split()))] for key, own in self.steps.items()}

    @classmethod
    def of(cls, result: Result) -> Self:
        known = all_metrics()
        defined = {name: value for name, value in result.metrics.items() if value is not None}
        for name in result.metrics.keys() & known.keys():
            _check_agrees(name, defined.get(name), known[name].of(result.traces), _NOISE)
        for trace in result.traces:
            if trace.counts:
                f1 = fmean(precision_recall_f1(*counts)[2] for counts in trace.counts)
                _check_agrees(MAIN_METRIC, trace.values.get(MAIN_METRIC), f1, _NOISE)
        metrics = {name: value for name, value in defined.items() if name in known}
        columns = [trace_values(known[name], result.traces) for name in metrics]
        title, origin, signature, gold, _ = result.identity
        entry = cls(
            title=title,
            segmenter=result.segmenter.name,
            origin=origin,
            was_run=result.segmenter.source is not None,
            benchmark=result.benchmark.name,
            gold=gold,
            signature=signature,
            uses_model=result.segmenter.model is not None,
            failed=[trace.id for trace in result.traces if trace.error is not None],
            metrics={name: round(value, 10) for name, value in metrics.items()},
            traces={t.id: [column.get(t.id) for column in columns] for t in result.traces},
            columns=" ".join(metrics),
            labels=label_values(result.traces),
            steps=_steps(segment_starts(result)),
        )
        entry._result = result
        return entry

    def check_against_traces(self) -> None:
        """A pooled metric is no mean of the traces' values, so it cannot be checked here."""
        for name in dict.fromkeys([*self.metrics, *self.columns.split()]):
            values, metric = self.values_of(name).values(), metric_named(name)
            if not (metric.pooled and name in self.metrics):
                mean = fmean(values) if values else None
                _check_agrees(name, self.metrics.get(name), mean, _ROUNDING_OF_TRACES)

    def values_of(self, metric: str) -> dict[str, float]:
        names = self.columns.split()
        rows = {key: dict(zip(names, row, strict=False)) for key, row in self.traces.items()}
        return {key: value for key, row in rows.items() if (value := row.get(metric)) is not None}


class _Baseline(BaseModel, defer_build=True):
    baseline_version: Literal[1]
    results: list[BaselineEntry] = Field(min_length=1)


def load_entries(source: str) -> list[BaselineEntry]:
    """From a baseline file, or from anything that holds results; oldest first."""
    if baseline := _read_baseline(Path(source)):
        for entry in baseline.results:
            with error_context(f"{source}: {entry.title} on {entry.benchmark}"):
                entry.check_against_traces()
        return baseline.results
    entries = []
    for result in load_results([source]):
        with error_context(f"{source}: {result.title} on {result.benchmark.name}"):
            entries.append(BaselineEntry.of(result))
    return entries


def write_baseline(path: Path, entries: Sequence[BaselineEntry]) -> None:
    if path.exists() and not _read_baseline(path):
        raise InputError(f"{path} is not a baseline file, so --update will not replace it")
    if incomplete := [entry for entry in entries if entry.failed]:
        raise InputError(
            f"{incomplete[0].title} on {incomplete[0].benchmark} is incomplete,"
            " so it cannot be a baseline"
        )
    ordered = sorted(entries, key=lambda e: (e.benchmark, e.title, e.signature, e.origin or ""))
    rows = Counter((entry.title, entry.signature) for entry in entries)
    for entry in ordered:
        # A segmenter's name is enough, and its file may lie elsewhere in each checkout.
        if entry.was_run and rows[entry.title, entry.signature] == 1:
            entry.origin = None
    baseline = _Baseline(baseline_version=1, results=ordered)
    text = json.dumps(baseline.model_dump(exclude_defaults=True), indent=1)
    # A line for each trace: a diff then names the traces that moved.
    write_atomically(
        path, _LIST_OF_NUMBERS.sub(lambda m: f"[{''.join(m[1].split())}]", text) + "\n"
    )


def _steps(starts: Starts) -> dict[str, str]:
    totals = accumulate(map(len, starts.values()))
    return {
        key: " ".join(str(start - last) for last, start in pairwise([0, *own]))
        for (key, own), total in zip(starts.items(), totals, strict=True)
        if total <= MAX_STARTS
    }


def _check_agrees(name: str, stated: float | None, found: float | None, slack: float) -> None:
    if stated != found and (stated is None or found is None or not abs(stated - found) <= slack):
        raise InputError(
            f"its {name} is given as {stated}, but its traces give {found}; the file was edited or"
            " damaged, so make it again"
        )


def _read_baseline(path: Path) -> _Baseline | None:
    if not path.is_file():
        return None
    with open_binary(path) as file, error_context(str(path)):
        document = parse_json(file.read())
        is_baseline = isinstance(document, dict) and _MARK in document
        return _Baseline.model_validate(document) if is_baseline else None
