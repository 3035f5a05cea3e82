"""The result format. It holds predictions and counts, never a trace's text or gold offsets."""

import shlex
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from pydantic import AwareDatetime, BaseModel

from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import Prediction, Segment
from rtseg_bench.core.usage import Usage
from rtseg_bench.datasets.benchmark import DEFAULT_TOLERANCE
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.plugins.benchmark import Card
from rtseg_bench.plugins.options import as_setting
from rtseg_bench.plugins.segmenter import ModelInfo
from rtseg_bench.statistics.bootstrap import Estimates, estimate

FORMAT_VERSION = 1

Exposure: TypeAlias = Literal["unseen", "out-of-fold", "tuned", "unstated"]
"""How far the segmenter had met the benchmark's texts before it was scored on them."""


class SegmenterInfo(BaseModel, defer_build=True):
    name: str
    source: str | None
    """What to give --segmenter; None for predictions that another program made."""
    options: dict[str, Any] = {}
    changed_options: dict[str, Any] = {}
    label_schema: Schema | None = None
    model: ModelInfo | None = None
    tuned_on: list[str] | None = None
    trained_on: list[str] = []


class BenchmarkInfo(BaseModel, defer_build=True):
    name: str
    source: str
    data_hash: str
    limit: int | None
    label_schema: Schema | None
    card: Card
    agreement: Estimates | None
    """The annotators against each other."""


class TraceResult(TraceScore):
    segments: list[tuple[int, int, str | None]]
    error: str | None = None

    @property
    def prediction(self) -> Prediction:
        return Prediction([Segment(*fields) for fields in self.segments], self.error)


class Trial(BaseModel, defer_build=True):
    options: dict[str, Any]
    metrics: dict[str, float | None]


class Sweep(BaseModel, defer_build=True):
    segmenter: str
    metric: str
    trials: list[Trial]
    """Every setting, on all the traces."""
    best: dict[str, Any]
    by_fold: list[dict[str, Any]]
    """The setting that cut each fold: the best on the others."""


class Result(Estimates):
    """One segmenter on one benchmark."""

    format_version: Literal[1] = 1
    created: AwareDatetime
    segmenter: SegmenterInfo
    benchmark: BenchmarkInfo
    tolerance: int
    signature: str
    exposure: Exposure
    usage: Usage
    hardware: str
    versions: dict[str, str]
    command: str = ""
    sweep: Sweep | None = None
    traces: list[TraceResult]

    @property
    def title(self) -> str:
        """The segmenter's name and whatever options were changed: one row of a table."""
        changed = (as_setting(*option) for option in self.segmenter.changed_options.items())
        return " ".join([self.segmenter.name, *changed])

    @property
    def failed(self) -> int:
        return sum(trace.error is not None for trace in self.traces)

    @property
    def why_unranked(self) -> str | None:
        if self.failed:
            return f"incomplete: {self.failed} of {len(self.traces)} traces failed"
        return {"tuned": "tuned on these texts", "unstated": "tuning not stated"}.get(self.exposure)

    @property
    def note(self) -> str:
        """What a reader must know beside the numbers."""
        return self.why_unranked or ("out of fold" if self.exposure == "out-of-fold" else "")

    def by(self, field: str) -> dict[str, tuple[int, Estimates]]:
        """The number of traces and the metrics for each value of a `meta` field."""
        groups: dict[str, list[TraceResult]] = {}
        for trace in self.traces:
            groups.setdefault(str(trace.meta.get(field, "(none)")), []).append(trace)
        return {name: (len(groups[name]), estimate(groups[name])) for name in sorted(groups)}

    def summary(self) -> dict[str, Any]:
        """What --json prints."""
        return {
            "segmenter": self.segmenter.name,
            "benchmark": self.benchmark.name,
            "traces": len(self.traces),
            "failed": self.failed,
            "seconds": self.usage.seconds,
            "signature": self.signature,
            "metrics": self.metrics,
            "intervals": self.intervals,
            "exposure": self.exposure,
        }

    def command_for(self, verb: str, *arguments: str, tuned_on: Sequence[str] = ()) -> str:
        """The command line that makes this result again."""
        words = ["rtseg-bench", verb, *arguments, "--benchmark", self.benchmark.source]
        for option in self.segmenter.changed_options.items():
            words += ["--set", as_setting(*option)]
        for name in tuned_on:
            words += ["--tuned-on", name]
        if self.benchmark.limit:
            words += ["--limit", str(self.benchmark.limit)]
        if self.tolerance != DEFAULT_TOLERANCE:
            words += ["--tolerance", str(self.tolerance)]
        return shlex.join(words)
