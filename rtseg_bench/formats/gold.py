"""Gold files, and the checks that all gold must pass."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.core.hashing import without_space
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.spans import check_length, gaps, is_unanswered, validate_segments
from rtseg_bench.core.traces import GoldTrace, Trace
from rtseg_bench.formats.file_schema import Placed, declared_schema, inferred_schema
from rtseg_bench.formats.label_studio import is_label_studio, label_studio_traces
from rtseg_bench.formats.records import DEFAULT_ENCODING, read_records
from rtseg_bench.formats.trace_format import TraceFields

MAX_UNCOVERED_CHARACTERS = 200


def read_gold(path: str | Path, encoding: str = DEFAULT_ENCODING) -> list[GoldTrace]:
    """The traces of a gold file: the one file format, or a Label Studio JSON export."""
    return read_gold_and_schema(Path(path), encoding)[0]


def read_gold_and_schema(path: Path, encoding: str) -> tuple[list[GoldTrace], Schema | None]:
    records = read_records(path, encoding)
    if is_label_studio(records[0][1]):
        placed = list(label_studio_traces(records))
        # Tasks about databases have a `schema` of another kind.
        names = [(place, str(gold.meta.get("label_schema") or "")) for place, gold in placed]
        return validate_gold(placed, declared_schema(names, _segments(placed)), str(path))
    placed, names = [], []
    for place, record in records:
        with error_context(place):
            fields = TraceFields.model_validate(record)
            if fields.text is None:
                raise InputError("gold needs `text`")
            if fields.error:
                raise InputError("this trace has an `error` in place of segments")
            trace = Trace(fields.id, fields.text, fields.question)
            gold = GoldTrace(trace, fields.located_segments(trace.text), fields.meta or {})
        placed.append((place, gold))
        names.append((place, fields.schema_name or ""))
    return validate_gold(placed, declared_schema(names, _segments(placed)), str(path))


def _segments(placed: Iterable[tuple[str, GoldTrace]]) -> Placed:
    return [(place, own) for place, gold in placed for own in gold.annotations.values()]


def validate_gold(
    placed: Iterable[tuple[str, GoldTrace]], schema: Schema | None, source: str
) -> tuple[list[GoldTrace], Schema | None]:
    """The traces with sorted segments and canonical labels, and their schema."""
    placed = list(placed)
    if not placed:
        raise InputError(f"{source}: there is no annotated trace")
    schema = schema or inferred_schema(_segments(placed))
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
        who = f"annotator {name!r}" if name else "the gold"
        if is_unanswered(text, segments):
            raise InputError(f"{who} has no segment; a trace of one step has one segment")
        for start, end in gaps(text, segments):
            if (size := len(without_space(text[start:end]))) > MAX_UNCOVERED_CHARACTERS:
                raise InputError(
                    f"{who} leaves {size} characters at {start}-{end} without a segment (at most"
                    f" {MAX_UNCOVERED_CHARACTERS}); half-annotated gold would punish a right answer"
                )
    return replace(gold, annotations=annotations)
