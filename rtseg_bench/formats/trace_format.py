"""The one file format, for gold, predictions and the output of `segment`."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.schemas import CUSTOM, Schema
from rtseg_bench.core.traces import GoldTrace, Segment
from rtseg_bench.formats.records import Record

SOLE_ANNOTATOR = ""


class _Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _ignore_case(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key.strip().lower(): value for key, value in data.items()} | data
        return data


class SegmentFields(_Fields):
    start: int | None = None
    end: int | None = None
    text: str | None = None
    label: str | None = None


class AnnotationFields(_Fields):
    annotator: str | None = None
    segments: list[SegmentFields]


class TraceFields(_Fields):
    id: str
    text: str | None = None
    question: str | None = None
    schema_name: str | None = Field(None, alias="schema")
    segments: list[SegmentFields] | None = None
    annotations: list[AnnotationFields] | None = None
    meta: dict[str, Any] | None = None
    error: str | None = None

    def located_segments(self, text: str) -> dict[str, list[Segment]]:
        """Each annotator's segments, as offsets into `text`."""
        if self.segments is not None and self.annotations:
            raise InputError("give either `segments` or `annotations`, not both")
        if self.segments is not None:
            return {SOLE_ANNOTATOR: _locate(self.segments, text)}
        if not self.annotations:
            raise InputError("the record has neither `segments` nor `annotations`")
        found = {}
        for number, annotation in enumerate(self.annotations, 1):
            name = annotation.annotator or str(number)
            if name in found:
                raise InputError(f"annotator {name!r} appears twice")
            found[name] = _locate(annotation.segments, text)
        return found


def _locate(segments: Sequence[SegmentFields], text: str) -> list[Segment]:
    found, cursor = [], 0
    for number, fields in enumerate(segments, 1):
        start, end, quoted = fields.start, fields.end, fields.text
        if start is not None and end is not None:
            if quoted is not None and quoted.strip() != text[start:end].strip():
                raise InputError(f"segment {number}: its `text` is not what lies at {start}-{end}")
        elif quoted is not None and start is None and end is None:
            # People rarely copy the white space around a passage exactly.
            core = quoted.strip()
            start = text.find(core, cursor)
            if start < 0:
                raise InputError(
                    f"segment {number}: {core[:40]!r} is not in the text after offset {cursor}"
                )
            end = start + len(quoted.lstrip() if text.startswith(quoted.lstrip(), start) else core)
        else:
            raise InputError(f"segment {number} needs `start` and `end`, or its `text`")
        found.append(Segment(start, end, fields.label))
        cursor = end
    return found


def segment_records(segments: Sequence[Segment]) -> list[Record]:
    return [{"start": start, "end": end, "label": label} for start, end, label, _ in segments]


def schema_field(schema: Schema | None) -> Record:
    """A schema without a name is rebuilt from the labels when the file is read."""
    return {"schema": schema.name} if schema and schema.name != CUSTOM else {}


def gold_record(gold: GoldTrace, schema: Schema | None) -> Record:
    trace = gold.trace
    record = {"id": trace.id, "text": trace.text, "question": trace.question} | schema_field(schema)
    if list(gold.annotations) == [SOLE_ANNOTATOR]:
        record["segments"] = segment_records(gold.annotations[SOLE_ANNOTATOR])
    else:
        record["annotations"] = [
            {"annotator": name, "segments": segment_records(segments)}
            for name, segments in gold.annotations.items()
        ]
    return record | {"meta": dict(gold.meta)}
