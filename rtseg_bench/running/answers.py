"""From whatever a segmenter returned for a trace to a checked prediction."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rtseg_bench.core.errors import PLUG_IN_ERRORS, describe, raised_at
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.spans import checked_prediction, tiled
from rtseg_bench.core.traces import Label, Prediction, Segment, Trace, TraceToLabel


class ReorderedBatchError(Exception):
    """The segmenter changed its list of traces, so its answers may be in either order."""


def answers_in_order(
    ask: Callable[[list[Trace]], Iterable[Any]], traces: Sequence[Trace]
) -> list[Any]:
    given = list(traces)
    answers = list(ask(given))
    if len(answers) != len(traces):
        raise ValueError(f"got {len(answers)} answers for {len(traces)} traces")
    if len(traces) > 1 and given != list(traces):
        raise ReorderedBatchError
    return answers


def as_prediction(trace: Trace, answer: Any, schema: Schema | None) -> Prediction:
    """`answer` holds segments, or labels if the trace's spans were given, or is an exception."""
    if isinstance(answer, BaseException):
        return Prediction(error=describe(answer), cause=type(answer).__name__ + raised_at(answer))
    try:
        if isinstance(trace, TraceToLabel):
            answer = _labelled_spans(trace, answer)
        return _checked(trace.text, _as_segments(answer), schema)
    except PLUG_IN_ERRORS as error:
        return Prediction(error=describe(error), cause=f"an invalid answer{raised_at(error)}")


def _checked(text: str, segments: list[Segment], schema: Schema | None) -> Prediction:
    """Probabilities move off the labels, so that none follows its label to another span."""
    given = {s[:2]: s.label.probability for s in segments if isinstance(s.label, Label)}
    if not given:
        return checked_prediction(text, segments, schema)
    plain = [
        Segment(start, end, label and str(label), score) for start, end, label, score in segments
    ]
    prediction = checked_prediction(text, plain, schema)
    kept = [segment for segment in prediction.segments if segment.start < segment.end]
    probabilities = {
        whole[:2]: given[own[:2]]
        for own, whole in zip(kept, tiled(text, kept), strict=False)
        if own.label and own[:2] in given
    }
    return replace(prediction, probabilities=probabilities)


def _labelled_spans(trace: TraceToLabel, answer: Any) -> list[Segment]:
    labels = [answer] if isinstance(answer, str) else list(answer)
    if len(labels) != len(trace.spans):
        raise ValueError(f"got {len(labels)} labels for {len(trace.spans)} spans")
    return list(Prediction.labelling(trace.spans, labels).segments)


def _as_segments(output: Any) -> list[Segment]:
    """Any of the accepted shapes, with plain ints for offsets."""
    if output is None or isinstance(output, str):
        raise TypeError(f"expected (start, end) pairs, got {type(output).__name__}")
    items = list(output)
    if len(items) == 2 and _is_list_of_pairs(items[0]):
        offsets, labels = items
        if len(offsets) != len(labels):
            raise ValueError(f"got {len(offsets)} offsets but {len(labels)} labels")
        items = [(*pair, label) for pair, label in zip(offsets, labels, strict=True)]
    return [_as_segment(item) for item in items]


def _is_list_of_pairs(item: Any) -> bool:
    if isinstance(item, str | Mapping) or not hasattr(item, "__len__"):
        return False
    return len(item) == 0 or hasattr(item[0], "__len__")


def _as_segment(item: Any) -> Segment:
    try:
        start, end, label, score = item if type(item) is Segment else Segment(*item)
        segment = Segment(
            operator.index(start),
            operator.index(end),
            label if label is None or isinstance(label, Label) else str.__str__(label),
            None if score is None else float(score),
        )
    except TypeError:
        raise TypeError(
            f"expected (start, end) or (start, end, label) with whole numbers, got {item!r:.60}"
        ) from None
    if segment.score is not None and math.isnan(segment.score):
        raise ValueError(f"the score of span {start}-{end} is NaN")
    return segment
