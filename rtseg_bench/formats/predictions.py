"""Predictions made by another program."""

from collections.abc import Mapping
from os.path import commonprefix
from pathlib import Path

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.spans import validate_segments
from rtseg_bench.core.traces import Prediction
from rtseg_bench.formats.records import read_records
from rtseg_bench.formats.trace_format import TraceFields


def read_predictions(
    path: Path, texts: Mapping[str, str]
) -> tuple[dict[str, Prediction], Schema | None]:
    """The predictions by id, checked against the gold's `texts`, and their declared schema."""
    lines, schema = [], None
    for place, record in read_records(path):
        with error_context(place):
            fields = TraceFields.model_validate(record)
            schema = fields.declared_schema(schema)
        lines.append((place, fields))
    predictions = {}
    for place, fields in lines:
        with error_context(place):
            if fields.id in predictions:
                raise InputError(f"the id {fields.id!r} is repeated")
            if fields.id not in texts:
                raise InputError(
                    f"the id {fields.id!r} is not in the benchmark,"
                    f" whose ids look like {next(iter(texts))!r}"
                )
            predictions[fields.id] = _prediction(fields, texts[fields.id], schema)
    return predictions, schema


def _prediction(fields: TraceFields, text: str, schema: Schema | None) -> Prediction:
    if fields.text is not None and fields.text != text:
        offset = len(commonprefix([fields.text, text]))  # noqa: RUF071
        raise InputError(f"its `text` differs from the gold's, first at offset {offset}")
    if fields.error:
        return Prediction(error=fields.error)
    segments, *others = fields.located_segments(text).values()
    if others:
        raise InputError("a prediction has one list of `segments`, not several annotations")
    return Prediction(validate_segments(text, segments, schema))
