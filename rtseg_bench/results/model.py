"""The result format. It holds predictions and counts, never a trace's text or gold offsets."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from pydantic import AwareDatetime, BaseModel, Field

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import GoldTrace, Prediction, Segment
from rtseg_bench.core.usage import Usage
from rtseg_bench.datasets.benchmark import DEFAULT_TOLERANCE, Benchmark
from rtseg_bench.formats.records import DEFAULT_ENCODING
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.plugins.benchmark import Card
from rtseg_bench.plugins.options import as_setting
from rtseg_bench.plugins.segmenter import ModelInfo
from rtseg_bench.results.identity import PREDICTIONS, Identity
from rtseg_bench.statistics.bootstrap import Estimates, estimate

FORMAT_VERSION = 1

GOLD = "gold"
"""What --boundaries takes for the gold's own."""

Exposure: TypeAlias = Literal[
    "unseen", "developed", "out-of-fold", "tuned", "in-sample", "unstated"
]
"""How far the segmenter had met the benchmark's texts or questions before it was scored on them."""
_UNRANKED = {
    "tuned": "tuned on these texts",
    "in-sample": "trained on these texts",
    "unstated": "tuning not stated",
}


class SegmenterInfo(BaseModel, defer_build=True):
    name: str
    description: str = ""
    named: bool = False
    """Whether the user chose the name, which is then the row's whole title."""
    source: str | None
    """What to give --segmenter; None for predictions that another program made."""
    predictions: str | None = None
    """Their file, if its name is the row's."""
    boundaries: str | None = None
    """Whose spans it was given to label."""
    options: dict[str, Any] = {}
    changed_options: dict[str, Any] = {}
    label_schema: Schema | None = None
    model: ModelInfo | None = None
    other_models: list[ModelInfo] = []
    tuned_on: list[str] | None = None
    trained_on: list[str] = []
    developed_on: list[str] = []
    control: bool = False

    @property
    def changes(self) -> list[str]:
        """All that sets this row apart from the segmenter's plain one, as KEY=VALUE."""
        given = {} if self.boundaries in (None, GOLD) else {"boundaries": self.boundaries}
        return [as_setting(*option) for option in (self.changed_options | given).items()]


class BenchmarkInfo(BaseModel, defer_build=True):
    name: str
    source: str
    encoding: str = DEFAULT_ENCODING
    location: str | None = None
    data_hash: str
    limit: int | None
    label_schema: Schema | None
    card: Card
    agreement: Estimates | None
    """The annotators against each other."""


class TraceResult(TraceScore):
    segments: list[tuple[int, int, str | None]]
    labels: list[list[str | None]] | None = None
    """In place of `segments`, which would be the gold's: the labels of each annotator's spans."""
    error: str | None = None
    error_in_full: str | None = Field(None, exclude=True)
    """It may quote the trace, so it is never saved."""

    def predictions(self, gold: GoldTrace) -> list[Prediction]:
        """One, or with the gold's boundaries one for each annotator."""
        if self.error is not None:
            return [Prediction.failed(self.error)] * (
                1 if self.labels is None else len(gold.annotations)
            )
        if self.labels is None:
            return [Prediction([Segment(*fields) for fields in self.segments])]
        spans = [trace.spans for trace in gold.to_label()]
        if [*map(len, spans)] != [*map(len, self.labels)]:
            raise InputError("its labels do not match the gold's spans")
        return [*map(Prediction.labelling, spans, self.labels)]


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
    developed: bool = False
    """Whether scores or errors on these texts shaped the segmenter's design."""
    fingerprint: str | None = None
    """Of all that shaped the predictions: the test for resuming from them."""
    traces: list[TraceResult]
    qualifier: str = Field("", exclude=True)
    """What tells it apart from other results with its title, among those that were loaded."""

    @property
    def identity(self) -> Identity:
        segmenter, benchmark = self.segmenter, self.benchmark
        origin = segmenter.source or segmenter.predictions or PREDICTIONS
        title = " ".join([segmenter.name, *segmenter.changes])
        return Identity(title, origin, self.signature, benchmark.source, benchmark.location)

    @property
    def title(self) -> str:
        """The segmenter's name and whatever options were changed: one row of a table."""
        title = self.segmenter.name if self.segmenter.named else self.identity.title
        return f"{title} ({self.qualifier})" if self.qualifier else title

    @property
    def gold_boundaries(self) -> bool:
        return self.segmenter.boundaries == GOLD

    def is_scored_on(self, benchmark: Benchmark) -> bool:
        now = benchmark.signature(self.tolerance, gold_boundaries=self.gold_boundaries)
        return now == self.signature

    @property
    def failed(self) -> int:
        return sum(trace.error is not None for trace in self.traces)

    @property
    def why_unranked(self) -> str | None:
        if self.failed:
            return f"incomplete: {self.failed} of {len(self.traces)} traces failed"
        return _UNRANKED.get(self.exposure)

    @property
    def note(self) -> str:
        """What a reader must know beside the numbers."""
        remarks = ["out of fold"] * (self.exposure == "out-of-fold")
        return self.why_unranked or "; ".join(
            remarks + ["developed on these texts"] * self.developed
        )

    def by(self, field: str) -> dict[str, tuple[int, Estimates]]:
        """The number of traces and the metrics for each value of a `meta` field."""
        groups: dict[str, list[TraceResult]] = {}
        for trace in self.traces:
            groups.setdefault(str(trace.meta.get(field, "(none)")), []).append(trace)
        return {name: (len(groups[name]), estimate(groups[name])) for name in sorted(groups)}

    def confusion(self) -> tuple[list[str | None], dict[str, list[int]]]:
        """The predicted labels, and for each gold label its characters that got each of them."""
        counts: dict[str, Counter[str | None]] = {}
        for trace in self.traces:
            for gold, predicted, characters in trace.confusion or ():
                counts.setdefault(gold, Counter())[predicted] += characters
        schema = self.benchmark.label_schema
        order = {label: place for place, label in enumerate(schema.labels if schema else ())}
        labels = sorted(
            set[str | None](counts).union(*counts.values()),
            key=lambda label: (order.get(label or "", len(order)), label is None, label),
        )
        return labels, {g: [counts[g][p] for p in labels] for g in labels if g and g in counts}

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
            "developed": self.developed,
        }

    def command_for(self, verb: str, *arguments: str, tuned_on: Sequence[str] = ()) -> str:
        """The command line that makes this result again."""
        words = ["rtseg-bench", verb, *arguments, "--benchmark", self.benchmark.source]
        for option in self.segmenter.changed_options.items():
            words += ["--set", as_setting(*option)]
        if self.segmenter.boundaries:
            words += ["--boundaries", self.segmenter.boundaries]
        if self.segmenter.named:
            words += ["--name", self.segmenter.name]
        if self.benchmark.encoding != DEFAULT_ENCODING:
            words += ["--encoding", self.benchmark.encoding]
        for name in tuned_on:
            words += ["--tuned-on", name]
        if self.benchmark.limit:
            words += ["--limit", str(self.benchmark.limit)]
        if self.tolerance != DEFAULT_TOLERANCE:
            words += ["--tolerance", str(self.tolerance)]
        return shlex.join(words)
