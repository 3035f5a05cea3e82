"""Traces and segments: what every other part passes around."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

MAX_TRACE_CHARACTERS = 5_000_000
_ROUNDING = 1e-5

Span = tuple[int, int]


class Label(str):
    """A label with the probability that it is right. A segmenter may give it for a plain one."""

    probability: float

    def __new__(cls, name: str, probability: float) -> Self:
        if not 0 <= probability <= 1 + _ROUNDING:
            raise ValueError(f"a label's probability lies between 0 and 1, not at {probability}")
        label = super().__new__(cls, name)
        label.probability = min(float(probability), 1.0)
        return label

    def __reduce__(self) -> tuple[type[Self], tuple[str, float]]:
        return type(self), (str(self), self.probability)


class Segment(NamedTuple):
    """A span in Unicode code points; `end` is exclusive.

    `score` is the strength of the cut at `start`: higher is stronger, on any scale.
    """

    start: int
    end: int
    label: str | None = None
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Trace:
    """What a segmenter sees: a text and the question it answers, never its gold."""

    id: str
    text: str
    question: str | None = None


@dataclass(frozen=True, slots=True)
class TraceToLabel(Trace):
    """A trace whose spans are given, so that a segmenter only labels them."""

    spans: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class GoldTrace:
    """A trace with each annotator's segments, keyed by the annotator's name."""

    trace: Trace
    annotations: Mapping[str, Sequence[Segment]]
    meta: Mapping[str, Any] = field(default_factory=dict)

    def to_label(self) -> list[TraceToLabel]:
        """The trace with each annotator's spans, in the order of `sorted_annotations`."""
        trace = self.trace
        return [
            TraceToLabel(trace.id, trace.text, trace.question, tuple((s.start, s.end) for s in own))
            for own in self.sorted_annotations()
        ]

    def sorted_annotations(self) -> list[Sequence[Segment]]:
        """In an order that, like the data hash, does not depend on the annotators' names."""
        return sorted(self.annotations.values(), key=lambda own: [s[:2] for s in own])


@dataclass(frozen=True, slots=True)
class Prediction:
    """A segmenter's answer for one trace: its segments, or why it has none."""

    segments: Sequence[Segment] = ()
    error: str | None = None
    """May quote the trace, so it is for the terminal."""
    cause: str = "it failed"
    """As much of the error as a result, which is meant to be shared, may hold."""
    probabilities: Mapping[Span, float] = field(default_factory=dict)
    """Of the labels that came with one, by the span that the segment has once `tiled`."""

    @classmethod
    def labelling(cls, spans: Sequence[Span], labels: Sequence[str | None]) -> Self:
        return cls([Segment(*span, label) for span, label in zip(spans, labels, strict=True)])

    @classmethod
    def failed(cls, cause: str) -> Self:
        """For an error in our own words."""
        return cls(error=cause, cause=cause)
