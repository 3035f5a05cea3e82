"""The traces in users' files, in order, each with an id of its own."""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.spans import check_length
from rtseg_bench.core.traces import Trace
from rtseg_bench.corpus import find_reasoning
from rtseg_bench.corpus.sources import STANDARD_STREAM, InputFormat, read_rows, stem
from rtseg_bench.formats.records import Record, as_record

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReadOptions:
    """How to get from files to traces."""

    field: str | None = None
    full: bool = False
    keep: tuple[str, ...] = ()
    input_format: InputFormat | None = None
    encoding: str = "utf-8-sig"


class Item(NamedTuple):
    trace: Trace
    place: str
    meta: Record
    """The record's own `meta`."""
    kept: Record


class Corpus:
    """Iterating gives the traces. What cannot be read is logged and counted, and the rest go on."""

    def __init__(self, files: Sequence[Path], read_options: ReadOptions) -> None:
        self.files = files
        self.read_options = read_options
        self.bad_records = 0
        self.bad_files = 0
        self._said: set[str] = set()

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
                if number == 1 and isinstance(error, find_reasoning.AmbiguousFieldError):
                    raise InputError(f"{where}: {error}") from None
                self._skip(place, error)
        if not number:
            raise InputError("it holds no records")

    def _in_row(self, value: Any, place: str, default_id: str) -> Iterator[Item]:
        if isinstance(value, InputError):
            raise value
        if isinstance(value, str):
            record, generations = {}, [find_reasoning.generation_of(value)]
        else:
            record = as_record(value)
            generations = find_reasoning.generations_in(record, self.read_options.field)
        fields = find_reasoning.by_key(record)
        record_id, question = (
            find_reasoning.id_in(fields) or default_id,
            find_reasoning.question_in(fields),
        )
        meta = fields["meta"] if isinstance(fields.get("meta"), dict) else {}
        kept = {name: self._kept(record, name, place) for name in self.read_options.keep}
        texts = [
            (text, each.question or question)
            for each in generations
            for text in ([each.full] if self.read_options.full else each.reasoning or [each.full])
        ]
        for number, (text, asked) in enumerate(texts, 1):
            suffix = f"#{number}" if len(texts) > 1 else ""
            try:
                check_length(text)
                if not text or text.isspace():
                    raise InputError("the reasoning is empty")
            except InputError as error:
                self._skip(f"{place}, generation {number}" if suffix else place, error)
            else:
                yield Item(
                    Trace(self._unique(record_id + suffix, place), text, asked), place, meta, kept
                )

    def _kept(self, record: Record, name: str, place: str) -> Any:
        value = find_reasoning.value_at(record, name)
        if value is None and name not in record:
            self._say_once(name, f"{place} has no {name!r} to keep; such records get null.")
        return value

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
