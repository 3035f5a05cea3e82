"""From the paths that a user names to the records in them."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import IO, cast

from rtseg_bench.core.errors import InputError
from rtseg_bench.corpus.tables import csv_rows, parquet_rows
from rtseg_bench.corpus.text_streams import (
    MAX_RECORD_CHARACTERS,
    Rows,
    json_lines,
    json_values,
    whole_text,
)
from rtseg_bench.formats.records import open_binary

STANDARD_STREAM = Path("-")
_HEAD_CHARACTERS = 4096
_STARTS_AS_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"|\s*\[\s*"')
_ONE_OBJECT_A_LINE = re.compile(r"\s*\{[^\r\n]*\}[^\S\r\n]*[\r\n]")
_SPANS_LINES = re.compile(r"\s*(?:\[|\{[^\S\r\n]*[\r\n])")


class InputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"


_SUFFIXES = {f".{each}": each for each in InputFormat} | {
    ".txt": InputFormat.TEXT,
    ".md": InputFormat.TEXT,
    ".ndjson": InputFormat.JSONL,
    ".tsv": InputFormat.CSV,
}


def input_files(paths: Sequence[Path], out: Path | None) -> list[Path]:
    """The files in order. A folder gives those of known types, hidden ones and `out` aside."""
    files = []
    for path in paths:
        if path != STANDARD_STREAM and not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.is_dir():
            found = sorted(
                file
                for file in path.rglob("*")
                if _format_by_name(file)
                and file.is_file()
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
                and not _is_same(file, out)
            )
            if not found:
                raise InputError(f"{path}: the folder holds no {', '.join(_SUFFIXES)} file")
            files += found
        elif _is_same(path, out):
            raise InputError(f"{path} is both input and output; choose another --out")
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def stem(path: Path) -> str:
    return "stdin" if path == STANDARD_STREAM else _without_gz(path).stem


def read_rows(path: Path, given: InputFormat | None, encoding: str, field: str | None) -> Rows:
    kind = given or _format_by_name(path)
    if kind == InputFormat.PARQUET:
        yield from parquet_rows(path)
        return
    with nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else open_binary(path) as binary:
        try:
            text = io.TextIOWrapper(binary, encoding, errors="surrogateescape", newline="")
            yield from _text_rows(_Rewound(text), kind, field)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"cannot decode it as {encoding}: {error}") from None


def _text_rows(rewound: "_Rewound", kind: InputFormat | None, field: str | None) -> Rows:
    head, file = rewound.head, cast(IO[str], rewound)
    if head.count("\0") > 1 + len(head) // 100:
        raise InputError(
            "it is UTF-16 (pass --encoding utf-16, or save it as UTF-8), or not text at all"
            " (save a workbook as CSV; unpack an archive)"
        )
    if kind is None:
        kind = InputFormat.JSONL if _STARTS_AS_JSON.match(head) else InputFormat.TEXT
    if kind == InputFormat.TEXT:
        return whole_text(file)
    if kind == InputFormat.CSV:
        return csv_rows(file, field)
    # People give either suffix to either kind of JSON.
    if kind == InputFormat.JSON:
        return json_lines(file) if _ONE_OBJECT_A_LINE.match(head) else json_values(file)
    return json_values(file) if _SPANS_LINES.match(head) else json_lines(file)


class _Rewound:
    """A stream whose start can be looked at first, even if it is a pipe."""

    def __init__(self, file: IO[str]) -> None:
        self.head = file.read(_HEAD_CHARACTERS)
        if self.head.endswith("\r"):
            self.head += file.readline(MAX_RECORD_CHARACTERS)
        self._start, self._rest = io.StringIO(self.head, newline=""), file

    def read(self, size: int) -> str:
        text = self._start.read(size)
        return text + self._rest.read(size - len(text))

    def readline(self, size: int = -1) -> str:
        line = self._start.readline(size)
        if line.endswith(("\r", "\n")):
            return line
        return line + self._rest.readline(size - len(line))

    def __iter__(self) -> Iterator[str]:
        return iter(self.readline, "")


def _format_by_name(path: Path) -> InputFormat | None:
    return _SUFFIXES.get(_without_gz(path).suffix.lower())


def _without_gz(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _is_same(path: Path, out: Path | None) -> bool:
    return out is not None and out.is_file() and path.is_file() and path.samefile(out)
