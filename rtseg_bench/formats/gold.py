"""Gold files, and the checks that all gold must pass."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.core.hashing import without_space
from rtseg_bench.core.schemas import Schema, schema_for
from rtseg_bench.core.spans import check_length, gaps, labels_in, validate_segments
from rtseg_bench.core.traces import GoldTrace, Trace
from rtseg_bench.formats.label_studio import is_label_studio, label_studio_traces
from rtseg_bench.formats.records import read_records
from rtseg_bench.formats.trace_format import TraceFields

MAX_UNCOVERED_CHARACTERS = 200


def read_gold(path: str | Path) -> list[GoldTrace]:
    """The traces of a gold file: the one file format, or a Label Studio JSON export."""
    return read_gold_and_schema(Path(path))[0]


def read_gold_and_schema(path: Path) -> tuple[list[GoldTrace], Schema | None]:
    records = read_records(path)
    if is_label_studio(records[0][1]):
        return validate_gold(label_studio_traces(records), None, str(path))
    placed, schema = [], None
    for place, record in records:
        with error_context(place):
            fields = TraceFields.model_validate(record)
            schema = fields.declared_schema(schema)
            if fields.text is None:
                raise InputError("gold needs `text`")
            if fields.error:
                raise InputError("this trace has an `error` in place of segments")
            trace = Trace(fields.id, fields.text, fields.question)
            gold = GoldTrace(trace, fields.located_segments(trace.text), fields.meta or {})
        placed.append((place, gold))
    return validate_gold(placed, schema, str(path))


def validate_gold(
    placed: Iterable[tuple[str, GoldTrace]], schema: Schema | None, source: str
) -> tuple[list[GoldTrace], Schema | None]:
    """The traces with sorted segments and canonical labels, and their schema."""
    placed = list(placed)
    if not placed:
        raise InputError(f"{source}: there is no annotated trace")
    schema = schema or schema_for(
        labels_in(segments for _, gold in placed for segments in gold.annotations.values())
    )
    traces: dict[str, GoldTrace] = {}
    for place, gold in placed:
        with error_context(place):
            if gold.trace.id in traces:
                raise InputError(f"the id {gold.trace.id!r} is repeated")
            traces[gold.trace.id] = _validate_trace(gold, schema)
    return list(traces.values()), schema


def _validate_trace(gold: GoldTrace, schema: Schema | None) -> GoldTrace:
    text = gold.trace.text
    if not text.strip():
        raise InputError("the text is empty")
    if not gold.annotations:
        raise InputError("the trace has no annotation")
    check_length(text)
    annotations = {
        name: validate_segments(text, spans, schema) for name, spans in gold.annotations.items()
    }
    for name, segments in annotations.items():
        for start, end in gaps(text, segments):
            if (size := len(without_space(text[start:end]))) > MAX_UNCOVERED_CHARACTERS:
                who = f"annotator {name!r}" if name else "the gold"
                raise InputError(
                    f"{who} leaves {size} characters at {start}-{end} without a segment (at most"
                    f" {MAX_UNCOVERED_CHARACTERS}); half-annotated gold would punish a right answer"
                )
    return replace(gold, annotations=annotations)
