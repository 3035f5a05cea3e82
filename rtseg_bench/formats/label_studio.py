"""Gold from a Label Studio JSON export of labelled text spans."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from pydantic import BaseModel

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.core.traces import GoldTrace, Segment, Trace
from rtseg_bench.formats.records import Record

log = logging.getLogger(__name__)


class _Span(BaseModel, defer_build=True):
    start: int
    end: int
    text: str | None = None
    labels: list[str] = []


class _Region(BaseModel, defer_build=True):
    value: dict[str, Any] = {}


class _Annotation(BaseModel, defer_build=True):
    completed_by: int | str | dict[str, Any] | None = None
    was_cancelled: bool = False
    result: list[_Region] = []


class _Task(BaseModel, defer_build=True):
    id: int | str | None = None
    data: dict[str, Any]
    annotations: list[_Annotation] = []


def is_label_studio(record: Record) -> bool:
    if "segments" in record:
        return False
    return _is_json_min(record) or (isinstance(record.get("data"), dict) and "text" not in record)


def _is_json_min(record: Record) -> bool:
    """That export has the data and each control's spans side by side, and no `annotations`."""
    spans = (value[0] for value in record.values() if isinstance(value, list) and value)
    return "annotations" not in record and (
        "annotation_id" in record
        or any(isinstance(span, dict) and {"start", "labels"} <= span.keys() for span in spans)
    )


def label_studio_traces(records: Iterable[tuple[str, Record]]) -> Iterator[tuple[str, GoldTrace]]:
    for number, (place, record) in enumerate(records, 1):
        with error_context(place):
            if _is_json_min(record):
                raise InputError("this is Label Studio's JSON-MIN; export the project as JSON")
            gold = _gold(_Task.model_validate(record), number)
        if gold:
            yield place, gold
        else:
            log.warning("%s: skipped, as nobody has annotated it.", place)


def _gold(task: _Task, number: int) -> GoldTrace | None:
    spans: dict[str, list[_Span]] = {}
    for position, annotation in enumerate(task.annotations, 1):
        if not annotation.was_cancelled and (own := _spans(annotation)):
            who = annotation.completed_by
            name = str(who.get("id") if isinstance(who, dict) else who or position)
            if name in spans:
                name = f"{name}#{position}"
            spans[name] = own
    if not spans:
        return None
    field = _text_field(task.data, [span for own in spans.values() for span in own])
    meta = {key: value for key, value in task.data.items() if key not in (field, "id", "question")}
    identifier = task.data.get("id", number if task.id is None else task.id)
    question = task.data.get("question")
    trace = Trace(str(identifier), task.data[field], None if question is None else str(question))
    return GoldTrace(trace, {name: _segments(trace.text, own) for name, own in spans.items()}, meta)


def _spans(annotation: _Annotation) -> list[_Span]:
    """Each region once: a comment or rating on a span repeats its offsets without labels."""
    values = [region.value for region in annotation.result if "start" in region.value]
    if any("startOffset" in value for value in values):
        raise InputError("HyperText spans have no offsets in the text; label it with <Text>")
    # A comment holds its own lines in `text`, in place of the quotation.
    spans = [_Span.model_validate(v) for v in values if not isinstance(v.get("text"), list)]
    labelled = {(span.start, span.end) for span in spans if span.labels}
    bare = {(span.start, span.end): span for span in spans if not span.labels}
    return [span for span in spans if span.labels] + [bare[at] for at in bare.keys() - labelled]


def _text_field(data: Record, spans: Sequence[_Span]) -> str:
    """An export does not say which field was labelled, but the spans quote it, or fit in it."""
    texts = {key: _as_quoted(value) for key, value in data.items() if isinstance(value, str)}
    if "text" in texts:
        return "text"
    quotes = [_as_quoted(span.text) for span in spans if span.text is not None]
    end = max(span.end for span in spans)
    holding = [
        key
        for key, text in texts.items()
        if all(quote in text for quote in quotes)
        and (quotes or (key != "question" and _utf16_length(data[key]) >= end))
    ]
    if len(holding) != 1:
        raise InputError("cannot tell which field of `data` was labelled; call it `text`")
    return holding[0]


def _segments(text: str, spans: Sequence[_Span]) -> list[Segment]:
    """Read the offsets as code points or, as older exports count, as UTF-16 units."""
    if crowded := [span for span in spans if len(span.labels) > 1]:
        raise InputError(f"span {crowded[0].start}-{crowded[0].end} has several labels")
    segments = [Segment(span.start, span.end, next(iter(span.labels), None)) for span in spans]
    wrong = _misquoted(text, segments, spans)
    if not wrong and (_utf16_length(text) == len(text) or all(s.text is not None for s in spans)):
        return segments
    units = accumulate((2 if ord(character) > 0xFFFF else 1 for character in text), initial=0)
    at = {unit: offset for offset, unit in enumerate(units)}
    as_units = [
        Segment(at.get(start, -1), at.get(end, -1), label) for start, end, label, _ in segments
    ]
    wrong_as_units = _misquoted(text, as_units, spans)
    if not wrong and not wrong_as_units:
        return _reaching_the_end(text, segments, as_units)
    if not wrong or not wrong_as_units:
        return as_units if wrong else segments
    span = min(wrong, wrong_as_units, key=len)[0]
    fault = (
        "lies outside the text"
        if span.text is None
        else f"quotes {span.text[:40]!r}, which is not at those offsets"
    )
    raise InputError(
        f"span {span.start}-{span.end} {fault}, whether they count code points or UTF-16 units"
    )


def _reaching_the_end(text: str, *readings: list[Segment]) -> list[Segment]:
    """Where no quotation tells the two counts apart, the right one reaches the text's end."""
    if readings[0] == readings[1]:
        return readings[0]
    whole = [each for each in readings if not text[max(s.end for s in each) :].strip()]
    if len(whole) != 1:
        raise InputError(
            "the spans do not quote their `text`, and their offsets could count code points or"
            " UTF-16 units; export them with their text"
        )
    return whole[0]


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _misquoted(text: str, segments: Sequence[Segment], spans: Sequence[_Span]) -> list[_Span]:
    return [
        span
        for segment, span in zip(segments, spans, strict=True)
        if not 0 <= segment.start <= segment.end <= len(text)
        or (
            span.text is not None
            and _as_quoted(text[segment.start : segment.end]) != _as_quoted(span.text)
        )
    ]


def _as_quoted(text: str) -> str:
    """Label Studio quotes a line end as a backslash and an n."""
    return " ".join(text.replace("\\n", "\n").split())
