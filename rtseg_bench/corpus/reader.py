"""The traces in users' files, in order, each with an id of its own."""

import logging
import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.spans import check_length
from rtseg_bench.core.traces import Trace
from rtseg_bench.corpus.fields import by_key, id_in, value_at
from rtseg_bench.corpus.find_reasoning import (
    AmbiguousFieldError,
    Evidence,
    Found,
    Generation,
    find_reasoning,
    in_text,
)
from rtseg_bench.corpus.messages import question_in
from rtseg_bench.corpus.sources import STANDARD_STREAM, InputFormat, read_rows, stem
from rtseg_bench.formats.label_studio import is_label_studio
from rtseg_bench.formats.records import DEFAULT_ENCODING, Record, as_record

_MAX_NESTING = 100
_FIELDS_NAMED = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReadOptions:
    """How to get from files to traces."""

    field: str | None = None
    full: bool = False
    keep: tuple[str, ...] = ()
    input_format: InputFormat | None = None
    encoding: str = DEFAULT_ENCODING


class Item(NamedTuple):
    trace: Trace
    place: str
    meta: Record
    """The record's own `meta`."""
    kept: Record
    offset: int
    """Where the trace starts in the model's whole output."""


class Corpus:
    """Iterating gives the traces. What cannot be read is logged and counted, and the rest go on."""

    def __init__(self, files: Sequence[Path], read_options: ReadOptions) -> None:
        self.files = files
        self.read_options = read_options
        self.bad_records = 0
        self.bad_files = 0
        self._said: set[str] = set()
        self._fields_read: set[str] = set()

    def __iter__(self) -> Iterator[Item]:
        # A database without a name lives in a temporary file, so the ids take no memory.
        with closing(sqlite3.connect("")) as self._ids:
            self._ids.execute("CREATE TABLE ids (id BLOB PRIMARY KEY) WITHOUT ROWID")
            for path in self.files:
                name = "standard input" if path == STANDARD_STREAM else str(path)
                try:
                    yield from self._in_file(path, name)
                except InputError as error:
                    log.error("error: %s: %s", name, str(error).removeprefix(f"{name}: "))
                    self.bad_files += 1

    def _in_file(self, path: Path, name: str) -> Iterator[Item]:
        read_options, file_stem, number = self.read_options, stem(path), 0
        rows = read_rows(path, read_options.input_format, read_options.encoding, read_options.field)
        for number, (where, value) in enumerate(rows, 1):
            place = f"{name}, {where}" if where else name
            try:
                yield from self._in_row(
                    value, place, f"{file_stem}:{number}" if where else file_stem
                )
            except (InputError, RecursionError) as error:
                if number == 1 and isinstance(error, AmbiguousFieldError):
                    raise InputError(f"{where}: {error}") from None
                self._skip(place, error)
        if not number:
            raise InputError("it holds no records")

    def _in_row(self, value: Any, place: str, default_id: str) -> Iterator[Item]:
        if isinstance(value, str):
            record: Record = {}
            fields, found = record, in_text(value)
        else:
            record = {"messages": value} if isinstance(value, list) else as_record(value)
            if "annotations" in record and is_label_studio(record):
                record = record | record.get("data", {})
            fields = by_key(record)
            found = self._find(record, fields)
        record_id, question = id_in(fields) or default_id, question_in(fields)
        meta = _as_json(fields["meta"]) if isinstance(fields.get("meta"), dict) else {}
        kept = {name: self._kept(record, meta, name, place) for name in self.read_options.keep}
        texts = [
            (text, each.question or question, offset)
            for each in found.generations
            for text, offset in ([(each.full, 0)] if self.read_options.full else each.located)
        ]
        field = found.fields[0] if found.fields else None
        for number, (text, asked, offset) in enumerate(texts, 1):
            suffix = f"#{number}" if len(texts) > 1 else ""
            try:
                check_length(text)
                if not text or text.isspace():
                    at = f" in {field!r}" if field else ""
                    raise InputError(f"the reasoning is empty{at}")
            except InputError as error:
                self._skip(f"{place}, generation {number}" if suffix else place, error)
            else:
                if field and field not in self._fields_read:
                    self._name_field(field, place)
                trace = Trace(self._unique(record_id + suffix, place), text, asked)
                yield Item(trace, place, meta, kept, offset)

    def _find(self, record: Record, fields: Record) -> Found:
        field = self.read_options.field
        annotated = fields.get("segments") is not None or fields.get("annotations") is not None
        if annotated and field in (None, "text") and isinstance(fields.get("text"), str):
            # Offsets count the text as it stands, markers included.
            return Found(Evidence.MARKED, [Generation([], fields["text"])], ("text",))
        return find_reasoning(record, field)

    def _name_field(self, field: str, place: str) -> None:
        if len(self._fields_read) < _FIELDS_NAMED and not self.read_options.field:
            self._fields_read.add(field)
            log.info("Reading the field %r (first at %s); --field picks another.", field, place)

    def _kept(self, record: Record, meta: Record, name: str, place: str) -> Any:
        for fields in (record, meta):
            if (value := _as_json(value_at(fields, name))) is not None:
                return value
        if name not in record and name not in meta:
            self._say_once(name, f"{place} has no {name!r} to keep; such records get null.")
        return None

    def _unique(self, name: str, place: str) -> str:
        while True:
            key = name.encode(errors="backslashreplace")
            try:
                if self._ids.execute("INSERT OR IGNORE INTO ids VALUES (?)", (key,)).rowcount:
                    return name
            except sqlite3.OperationalError as error:
                raise OSError(f"cannot note ids in the temporary folder: {error}") from None
            self._say_once("", f"{place} repeats the id {name!r}; repeats get ID@PLACE.")
            name = f"{name}@{place}"

    def _skip(self, place: str, error: Exception) -> None:
        log.error("skipped %s: %s", place, error)
        self.bad_records += 1

    def _say_once(self, topic: str, message: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            log.warning(message)


def _as_json(value: Any, depth: int = 0) -> Any:
    """A value that can be written again. JSON has no NaN, which tables use for a missing one."""
    if depth > _MAX_NESTING:
        raise InputError(f"`meta` or a kept field is nested over {_MAX_NESTING} deep")
    if isinstance(value, dict):
        return {key: _as_json(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_json(each, depth + 1) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
