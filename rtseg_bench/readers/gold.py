"""Gold files, and the checks that all gold must pass."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rtseg_bench.errors import InputError
from rtseg_bench.hashing import without_space
from rtseg_bench.readers.json_records import located, read_records
from rtseg_bench.readers.label_studio import is_label_studio, label_studio_traces
from rtseg_bench.readers.trace_format import TraceFields
from rtseg_bench.schemas import Schema, schema_for
from rtseg_bench.spans import check_length, checked, gaps, labels_in
from rtseg_bench.types import GoldTrace, Trace

MAX_UNCOVERED_CHARACTERS = 200


def read_gold(path: str | Path) -> list[GoldTrace]:
    """The traces of a gold file: the one file format, or a Label Studio JSON export."""
    return read_gold_and_schema(Path(path))[0]


def read_gold_and_schema(path: Path) -> tuple[list[GoldTrace], Schema | None]:
    records = read_records(path)
    if is_label_studio(records[0][1]):
        return checked_gold(label_studio_traces(records), None, str(path))
    placed, schema = [], None
    for place, record in records:
        with located(place):
            fields = TraceFields.model_validate(record)
            schema = fields.declared_schema(schema)
            if fields.text is None:
                raise InputError("gold needs `text`")
            if fields.error:
                raise InputError("this trace has an `error` in place of segments")
            trace = Trace(fields.id, fields.text, fields.question)
            gold = GoldTrace(trace, fields.located_segments(trace.text), fields.meta or {})
        placed.append((place, gold))
    return checked_gold(placed, schema, str(path))


def checked_gold(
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
        with located(place):
            if gold.trace.id in traces:
                raise InputError(f"the id {gold.trace.id!r} is repeated")
            traces[gold.trace.id] = _checked_trace(gold, schema)
    return list(traces.values()), schema


def _checked_trace(gold: GoldTrace, schema: Schema | None) -> GoldTrace:
    text = gold.trace.text
    if not text.strip():
        raise InputError("the text is empty")
    if not gold.annotations:
        raise InputError("the trace has no annotation")
    check_length(text)
    annotations = {name: checked(text, spans, schema) for name, spans in gold.annotations.items()}
    for name, segments in annotations.items():
        for start, end in gaps(text, segments):
            if (size := len(without_space(text[start:end]))) > MAX_UNCOVERED_CHARACTERS:
                who = f"annotator {name!r}" if name else "the gold"
                raise InputError(
                    f"{who} leaves {size} characters at {start}-{end} without a segment (at most"
                    f" {MAX_UNCOVERED_CHARACTERS}); half-annotated gold would punish a right answer"
                )
    return replace(gold, annotations=annotations)
