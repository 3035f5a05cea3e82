"""A segmented trace as the `segment` command writes it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import Prediction, Span
from rtseg_bench.corpus.reader import Item
from rtseg_bench.corpus.steps.tokens import TokenSegment
from rtseg_bench.formats.label_studio_tasks import task
from rtseg_bench.formats.records import Record
from rtseg_bench.formats.trace_format import schema_field, segment_records, steps_checksum

# Valid inside a JSON string, but many readers end a line at them, and terminals obey some.
_ESCAPED = re.compile("[\x80-\x9f\u2028\u2029]")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str).encode


class OutputFormat(StrEnum):
    JSONL = "jsonl"
    STEPS = "steps"
    COLOUR = "colour"
    HTML = "html"
    LABEL_STUDIO = "label-studio"

    @property
    def is_written_whole(self) -> bool:
        return self in (OutputFormat.HTML, OutputFormat.LABEL_STUDIO)


@dataclass(frozen=True)
class OutputOptions:
    format: OutputFormat
    with_text: bool = False
    with_probability: bool = False
    with_labels: bool = False
    labels: tuple[str, ...] = ()
    """For Label Studio, in place of the segmenter's."""


class Segmented(NamedTuple):
    item: Item
    prediction: Prediction


def trace_line(
    done: Segmented, schema: Schema | None, segmenter: str, options: OutputOptions
) -> str:
    """The one file format."""
    trace, prediction = done.item.trace, done.prediction
    record: Record = {"id": trace.id, "text": trace.text, "question": trace.question}
    record |= schema_field(schema) | {"segmenter": segmenter}
    if prediction.error is None:
        segments = record["segments"] = segment_records(prediction.segments)
        if spans := _token_spans(prediction):
            for each, span in zip(segments, spans, strict=True):
                each["token_span"] = span
        if options.with_probability:
            for each in segments:
                known = prediction.probabilities.get((each["start"], each["end"]))
                each["probability"] = known and round(known, 4)
        if options.with_text:
            for each in segments:
                each["text"] = trace.text[each["start"] : each["end"]]
            record["steps_checksum"] = steps_checksum(each["text"] for each in segments)
    else:
        record["error"] = prediction.error
    record["meta"] = _meta(done.item)
    return _line(record)


def steps_line(done: Segmented, options: OutputOptions) -> str:
    """A record for training a process reward model; none for a failed trace."""
    if done.prediction.error is not None:
        return ""
    trace, offset, segments = done.item.trace, done.item.offset, done.prediction.segments
    steps = [trace.text[start:end] for start, end, _, _ in segments]
    record = done.item.kept | {"prompt": trace.question or "", "completions": steps}
    if options.with_labels:
        # TRL keeps the name `labels` for the rewards.
        record["step_labels"] = [each.label for each in segments]
        record["step_offsets"] = [(offset + each.start, offset + each.end) for each in segments]
        if spans := _token_spans(done.prediction):
            record["step_token_spans"] = spans
    return _line(record)


def tasks_document(done: Sequence[Segmented], schema: Schema, segmenter: str) -> str:
    """A JSON array, which is what Label Studio imports, with a task on each line."""
    tasks = (task(item.trace, _meta(item), answer, schema, segmenter) for item, answer in done)
    return "[\n" + ",\n".join(_line(each).rstrip() for each in tasks) + "\n]\n"


def _token_spans(prediction: Prediction) -> list[Span]:
    return [each.token_span for each in prediction.segments if isinstance(each, TokenSegment)]


def _meta(item: Item) -> Record:
    return {"place": item.place} | item.meta | item.kept


def _line(record: Record) -> str:
    line = _encode(record)
    if not line.isascii():
        line = _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
    return line + "\n"
