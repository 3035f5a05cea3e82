"""Predictions made by another program."""

from collections.abc import Mapping
from os.path import commonprefix
from pathlib import Path

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.spans import checked_prediction
from rtseg_bench.core.traces import Prediction
from rtseg_bench.formats.file_schema import declared_schema
from rtseg_bench.formats.records import read_records
from rtseg_bench.formats.trace_format import TraceFields


def read_predictions(
    path: Path, texts: Mapping[str, str], encoding: str
) -> tuple[dict[str, Prediction], Schema | None]:
    """The predictions by id, checked against the gold's `texts`, and their declared schema."""
    predictions, places, names = {}, {}, []
    for place, record in read_records(path, encoding):
        with error_context(place):
            fields = TraceFields.model_validate(record)
            if fields.id in predictions:
                raise InputError(f"the id {fields.id!r} is repeated")
            if fields.id not in texts:
                raise InputError(
                    f"the id {fields.id!r} is not in the benchmark,"
                    f" whose ids look like {next(iter(texts))!r}"
                )
            predictions[fields.id] = _prediction(fields, texts[fields.id])
        places[fields.id] = place
        names.append((place, fields.schema_name))
    schema = declared_schema(names, [(places[key], p.segments) for key, p in predictions.items()])
    for key, prediction in predictions.items():
        if prediction.error is None:
            with error_context(places[key]):
                predictions[key] = checked_prediction(texts[key], prediction.segments, schema)
    return predictions, schema


def _prediction(fields: TraceFields, text: str) -> Prediction:
    if fields.text is not None and fields.text != text:
        offset = len(commonprefix([fields.text, text]))  # noqa: RUF071
        raise InputError(f"its `text` differs from the gold's, first at offset {offset}")
    if fields.error:
        return Prediction(error=fields.error, cause="the predictions give an error")
    segments, *others = fields.located_segments(text).values()
    if others:
        raise InputError("a prediction has one list of `segments`, not several annotations")
    return Prediction(segments)
