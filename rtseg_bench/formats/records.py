"""JSON objects from a JSON Lines file or a JSON array, gzipped or not."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from rtseg_bench.core.errors import InputError, error_context

Record = dict[str, Any]
DEFAULT_ENCODING = "utf-8-sig"


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(IO[bytes], file)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def decoded(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            "the text is not UTF-8 (UTF-16, or a Windows code page?); save it as UTF-8"
        ) from None


def numbered_lines(file: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank. Split as bytes, since U+2028 may stand inside a string."""
    lines = (line for chunk in file for line in chunk.splitlines())
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def parse_json(data: bytes | str) -> Any:
    text = decoded(data) if isinstance(data, bytes) else data
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        hint = "; is it UTF-16? Save it as UTF-8" if "\0" in text else ""
        raise InputError(
            f"not valid JSON: {error.msg} ({line}column {error.colno}){hint}"
        ) from None
    except (RecursionError, ValueError) as error:
        raise InputError(str(error)) from None


def as_record(value: Any) -> Record:
    if not isinstance(value, dict):
        raise InputError(f"expected a JSON object, found {type(value).__name__}")
    return value


def read_records(path: Path, encoding: str = DEFAULT_ENCODING) -> list[tuple[str, Record]]:
    """Each object in the file, with its place for error messages."""
    with open_binary(path) as file:
        data = file.read()
    if encoding != DEFAULT_ENCODING:
        data = data.decode(encoding).encode()
    start = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"[") or start[:80].splitlines()[:1] == [b"{"]:
        with error_context(str(path)):
            document = parse_json(data)
        items = document if isinstance(document, list) else [document]
        placed = [(f"{path}, record {number}", item) for number, item in enumerate(items, 1)]
    else:
        placed = [(f"{path}, line {number}", line) for number, line in numbered_lines([data])]
    records = []
    for place, item in placed:
        with error_context(place):
            records.append(
                (place, as_record(parse_json(item) if isinstance(item, bytes) else item))
            )
    if not start or not records:
        raise InputError(f"{path}: the file holds no records")
    return records
