"""From the paths that a user names to the records in them."""

import logging
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.traces import MAX_TRACE_CHARACTERS
from rtseg_bench.corpus.documents import rows_inside
from rtseg_bench.corpus.messages import opens_a_chat
from rtseg_bench.corpus.tables import csv_rows, parquet_rows
from rtseg_bench.formats.compression import uncompressed_name
from rtseg_bench.formats.inspect_logs import eval_log_rows
from rtseg_bench.formats.records import Rows, as_text, json_rows, open_binary
from rtseg_bench.formats.text_stream import TextStream

STANDARD_STREAM = Path("-")
_STARTS_AS_JSON = re.compile(r'\s*(?:\[\s*)*\{\s*"|\s*\[\s*"')
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "changelog")

log = logging.getLogger(__name__)


class InputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    EVAL = "eval"


_SUFFIXES = {f".{each}": each for each in InputFormat} | {
    ".txt": InputFormat.TEXT,
    ".md": InputFormat.TEXT,
    ".ndjson": InputFormat.JSONL,
    ".tsv": InputFormat.CSV,
}


class Inputs(NamedTuple):
    named: Sequence[Path]
    files: list[Path]
    out_in_folder: bool
    """The --out file lies among a folder's files: it may be earlier output, or a source."""


def find_inputs(paths: Sequence[Path], out: Path | None) -> Inputs:
    """The files in order. None of them is where the output goes: `out`, else standard output."""
    target, files, out_in_folder = _file_identity(out or sys.stdout), [], False
    for path in paths:
        if path != STANDARD_STREAM and not path.exists():
            raise InputError(f"{path}: no such file or folder")
        in_folder = path != STANDARD_STREAM and path.is_dir()
        for file in _files_in(path) if in_folder else [path]:
            if not target or target != _file_identity(
                sys.stdin if file == STANDARD_STREAM else file
            ):
                files.append(file)
            elif in_folder and out:
                out_in_folder = True
            else:
                raise both_input_and_output(out or file)
    if not files:
        raise both_input_and_output(out)
    return Inputs(paths, list(dict.fromkeys(files)), out_in_folder)


def both_input_and_output(path: Path | None) -> InputError:
    return InputError(f"{path} is both input and output; write to another file")


def stem(path: Path) -> str:
    return "stdin" if path == STANDARD_STREAM else uncompressed_name(path).stem


def read_rows(path: Path, given: InputFormat | None, encoding: str, field: str | None) -> Rows:
    kind = given or _format_by_name(path)
    if kind == InputFormat.PARQUET:
        yield from parquet_rows(path)
    elif kind == InputFormat.EVAL:
        yield from eval_log_rows(path)
    else:
        opened = nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else open_binary(path)
        with opened as binary, as_text(binary, encoding) as text:
            if kind == InputFormat.CSV:
                yield from csv_rows(text, field)
            elif kind == InputFormat.TEXT or not (kind or _STARTS_AS_JSON.match(text.head)):
                yield "", _whole_text(text)
            else:
                yield from _json_rows(text, field)


def _json_rows(text: TextStream, field: str | None) -> Rows:
    rows = json_rows(text, opens_a_chat)
    for where, value in islice(rows, 1):
        inside = rows_inside(value, field)
        # Where more objects follow, each is a record.
        following = list(islice(rows, 1)) if inside else []
        yield from inside if inside and not following else [(where, value), *following]
    yield from rows


def _whole_text(file: TextStream) -> str:
    text = file.read(MAX_TRACE_CHARACTERS + 1)
    if len(text) > MAX_TRACE_CHARACTERS:
        raise InputError(f"the trace is over the limit of {MAX_TRACE_CHARACTERS:,} characters")
    return file.checked(text)


def _files_in(folder: Path) -> list[Path]:
    files, skipped = [], Counter[str]()
    for file in sorted(folder.rglob("*")):
        if file.is_dir():
            skipped["linked folder"] += file.is_symlink()
        elif any(part.startswith(".") for part in file.relative_to(folder).parts):
            skipped["hidden"] += 1
        elif not _format_by_name(file):
            skipped[file.suffix.lower() or "without a suffix"] += 1
        elif file.stem.lower() in _ABOUT_THE_FOLDER:
            skipped[file.name] += 1
        # An empty file may be the one that the shell, or `tee`, has just made for the output.
        elif not file.is_file() or not file.stat().st_size:
            skipped["empty"] += 1
        else:
            files.append(file)
    if total := skipped.total():
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in (+skipped).most_common(8))
        log.warning("%s: skipped %s of its files (%s).", folder, f"{total:,}", kinds)
    if not files:
        raise InputError(f"{folder}: the folder holds no {', '.join(_SUFFIXES)} file")
    return files


def _format_by_name(path: Path) -> InputFormat | None:
    return _SUFFIXES.get(uncompressed_name(path).suffix.lower())


def _file_identity(file: Path | IO[Any]) -> tuple[int, int] | None:
    """The same under any name; None for a pipe, a terminal or nothing."""
    with suppress(OSError, ValueError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
