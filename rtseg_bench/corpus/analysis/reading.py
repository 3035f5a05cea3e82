"""Segmented traces from files, one at a time."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.spans import check_length, is_unanswered, validate_segments
from rtseg_bench.core.traces import GoldTrace, Trace
from rtseg_bench.corpus.sources import STANDARD_STREAM, InputFormat, read_rows
from rtseg_bench.formats.label_studio import is_label_studio, label_studio_traces
from rtseg_bench.formats.records import Record, as_record
from rtseg_bench.formats.trace_format import TraceFields
from rtseg_bench.plugins.registry import installed

_ANSWERS = {"segments", "annotations", "error"}


class SegmentedTrace(NamedTuple):
    file: str
    place: str
    gold: GoldTrace
    """Without annotations where the segmenter failed."""
    fields: Mapping[str, Any]
    """What it can be grouped by: `meta`, and the record's own fields."""
    schema: Schema | None = None
    segmenter: str | None = None


def read_segmented(files: Sequence[Path], encoding: str) -> Iterator[SegmentedTrace]:
    """The one file format, or a Label Studio export. Any bad record is an error."""
    for path in files:
        name = "standard input" if path == STANDARD_STREAM else str(path)
        for place, record in _records(path, name, encoding):
            if is_label_studio(record):
                for _, gold in label_studio_traces([(place, record)]):
                    with error_context(place):
                        valid = _valid(gold, None)
                    yield SegmentedTrace(name, place, valid, {"id": gold.trace.id, **gold.meta})
            else:
                with error_context(place):
                    trace = _parsed(place, record, name)
                yield trace


def _records(path: Path, name: str, encoding: str) -> Iterator[tuple[str, Record]]:
    where = None
    try:
        for where, value in read_rows(path, InputFormat.JSON, encoding, None):
            with error_context(where):
                record = as_record(value)
            yield f"{name}, {where}", record
    except InputError as error:
        raise InputError(f"{name}: {str(error).removeprefix(f'{name}: ')}") from None
    if where is None:
        raise InputError(f"{name}: the file holds no records")


def _parsed(place: str, record: Record, file: str) -> SegmentedTrace:
    is_segmented = not _ANSWERS.isdisjoint(key.strip().lower() for key in record)
    if not is_segmented or (fields := TraceFields.model_validate(record)).text is None:
        raise InputError("`analyse` needs `text` and `segments`; `rtseg-bench segment` makes them")
    schema = installed().schema_named(fields.schema_name) if fields.schema_name else None
    annotations = {} if fields.error else fields.located_segments(fields.text)
    gold = _valid(GoldTrace(Trace(fields.id, fields.text, fields.question), annotations), schema)
    segmenter = str(fields.segmenter) if fields.segmenter else None
    return SegmentedTrace(file, place, gold, record | (fields.meta or {}), schema, segmenter)


def _valid(gold: GoldTrace, schema: Schema | None) -> GoldTrace:
    text = gold.trace.text
    check_length(text)
    if not text.strip():
        raise InputError("the text is empty")
    valid = {name: validate_segments(text, own, schema) for name, own in gold.annotations.items()}
    return GoldTrace(
        gold.trace, {k: own for k, own in valid.items() if not is_unanswered(text, own)}
    )
