"""Traces and segments: what every other part passes around."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

MAX_TRACE_CHARACTERS = 5_000_000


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
class GoldTrace:
    """A trace with each annotator's segments, keyed by the annotator's name."""

    trace: Trace
    annotations: Mapping[str, Sequence[Segment]]
    meta: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Prediction:
    """A segmenter's answer for one trace: its segments, or why it has none."""

    segments: Sequence[Segment] = ()
    error: str | None = None
