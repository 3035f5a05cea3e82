"""A segmented trace as the `segment` command writes it."""

import json
import re
from enum import StrEnum
from typing import NamedTuple

from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import Prediction
from rtseg_bench.corpus.reader import Item
from rtseg_bench.formats.records import Record
from rtseg_bench.formats.trace_format import schema_field, segment_records

# Valid inside a JSON string, but many readers end a line at them, and terminals obey some.
_ESCAPED = re.compile("[\x80-\x9f\u2028\u2029]")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str).encode


class OutputFormat(StrEnum):
    JSONL = "jsonl"
    STEPS = "steps"
    COLOUR = "colour"
    HTML = "html"


class Segmented(NamedTuple):
    item: Item
    prediction: Prediction


def trace_line(done: Segmented, schema: Schema | None) -> str:
    """The one file format."""
    (trace, place, meta, kept), prediction = done
    record: Record = {"id": trace.id, "text": trace.text, "question": trace.question}
    record |= schema_field(schema)
    if prediction.error is None:
        record["segments"] = segment_records(prediction.segments)
    else:
        record["error"] = prediction.error
    record["meta"] = {"place": place} | meta | kept
    return _line(record)


def steps_line(done: Segmented) -> str:
    """A record for training a process reward model; none for a failed trace."""
    if done.prediction.error is not None:
        return ""
    trace = done.item.trace
    steps = [trace.text[start:end] for start, end, _, _ in done.prediction.segments]
    return _line(done.item.kept | {"prompt": trace.question or "", "completions": steps})


def _line(record: Record) -> str:
    line = _encode(record)
    if not line.isascii():
        line = _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
    return line + "\n"
