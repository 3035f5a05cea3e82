"""The one file format, for gold, predictions and the output of `segment`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator
from typing_extensions import TypedDict

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import digest
from rtseg_bench.core.schemas import CUSTOM, Schema
from rtseg_bench.core.traces import GoldTrace, Segment
from rtseg_bench.formats.records import Record

SOLE_ANNOTATOR = ""


class _Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _ignore_case(cls, data: Any) -> Any:
        data = _with_plain_keys(data)
        # Segments are many, and seldom need it.
        with suppress(KeyError, TypeError, AttributeError):
            if any(key != key.strip().lower() for key in set().union(*data["segments"])):
                data["segments"] = [*map(_with_plain_keys, data["segments"])]
        return data


def _with_plain_keys(data: Any) -> Any:
    if isinstance(data, dict):
        return {key.strip().lower(): value for key, value in data.items()} | data
    return data


class SegmentFields(TypedDict, total=False):
    start: int | None
    end: int | None
    text: str | None
    label: str | None


class AnnotationFields(_Fields):
    annotator: str | None = None
    segments: list[SegmentFields]


class TraceFields(_Fields):
    id: str
    text: str | None = None
    question: str | None = None
    schema_name: str | None = Field(None, alias="schema")
    segmenter: Any = None
    segments: list[SegmentFields] | None = None
    steps_checksum: str | None = None
    """Of the segments' texts as `segment` wrote them: it shows whether they have been edited."""
    annotations: list[AnnotationFields] | None = None
    meta: dict[str, Any] | None = None
    error: str | None = None

    def located_segments(self, text: str) -> dict[str, list[Segment]]:
        """Each annotator's segments, as offsets into `text`."""
        if self.segments is not None and self.annotations:
            raise InputError("give either `segments` or `annotations`, not both")
        if self.segments is not None:
            return {SOLE_ANNOTATOR: self._own_segments(self.segments, text)}
        if not self.annotations:
            raise InputError("the record has neither `segments` nor `annotations`")
        found = {}
        for number, annotation in enumerate(self.annotations, 1):
            name = annotation.annotator or str(number)
            if name in found:
                raise InputError(f"annotator {name!r} appears twice")
            found[name] = _locate(annotation.segments, text)
        return found

    def _own_segments(self, segments: Sequence[SegmentFields], text: str) -> list[Segment]:
        """Where texts and offsets disagree, texts that were edited win."""
        try:
            return _locate(segments, text)
        except InputError:
            if self.steps_checksum in (None, steps_checksum(each.get("text") for each in segments)):
                raise
        by_text = [
            SegmentFields(text=each["text"], label=each.get("label")) if each.get("text") else each
            for each in segments
            if each.get("text") != ""
        ]
        return _locate(by_text, text)


def steps_checksum(texts: Iterable[str | None]) -> str:
    return digest(*texts)[:8]


def _locate(segments: Sequence[SegmentFields], text: str) -> list[Segment]:
    found, cursor = [], 0
    for number, fields in enumerate(segments, 1):
        start, end, quoted = fields.get("start"), fields.get("end"), fields.get("text")
        if start is not None and end is not None:
            if quoted is not None and quoted.strip() != text[start:end].strip():
                raise InputError(
                    f"segment {number}: its `text` is not what lies at {start}-{end}; keep only"
                    " the one that is right"
                )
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
        found.append(Segment(start, end, fields.get("label")))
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
