"""The stream of JSON records under every reader."""

import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.formats.compression import compression_of
from rtseg_bench.formats.text_stream import MAX_RECORD_CHARACTERS, TextStream

Record = dict[str, Any]
Rows = Iterator[tuple[str, Any]]
"""Each record's place in its file, and the record, or an InputError that says why not."""

DEFAULT_ENCODING = "utf-8-sig"
_NOT_JSON = {
    "```": "a Markdown fence stands here",
    "//": "JSON has no comments",
    "#": "JSON has no comments",
    "'": "JSON needs double quotes",
}
_PIECE = 2**16
# Files that were joined end to end may have a zero-width space, U+FEFF, at each seam.
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_TOO_LONG = f"the record is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters"
_A_VALUE_A_LINE = re.compile(r"\s*+[\[{][^\r\n]*[\]}][^\S\r\n]*+[\r\n]\s*+[\[{]")
_STARTS_A_LINE = re.compile(r"""\A\s*+[{"]|[\r\n]\{["']""")
_SPANS_LINES = re.compile(r"\s*+(?:\[|\{(?:[^\r\n]*[^\s}])?[^\S\r\n]*+[\r\n]++(?!\{))")


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """The file, decompressed if its suffix says so."""
    try:
        with path.open("rb") as file:
            yield compression_of(path).reader(file)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


@contextmanager
def as_text(binary: IO[bytes], encoding: str) -> Iterator[TextStream]:
    try:
        yield TextStream(binary, encoding)
    except UnicodeError as error:
        raise InputError(f"cannot decode it with --encoding {encoding}: {error}") from None


def parse_json(data: bytes | str) -> Any:
    try:
        return json.loads(data if isinstance(data, str) else data.decode(DEFAULT_ENCODING))
    except UnicodeDecodeError:
        raise InputError("the text is not UTF-8; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise InputError(f"not valid JSON: {_cause(error)} ({line}column {error.colno})") from None
    except (RecursionError, ValueError) as error:
        raise InputError(str(error)) from None


def _cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip()[-1:], error.doc[error.pos : error.pos + 3]
    if before == "," and rest.startswith(("}", "]")):
        return "a comma follows the last item"
    return next((cause for start, cause in _NOT_JSON.items() if rest.startswith(start)), error.msg)


def as_record(value: Any) -> Record:
    if isinstance(value, InputError):
        raise value
    if not isinstance(value, dict):
        raise InputError(f"expected a JSON object, found {type(value).__name__}")
    return value


def read_records(path: Path, encoding: str = DEFAULT_ENCODING) -> list[tuple[str, Record]]:
    """Each object in the file, with its place for error messages."""
    with open_binary(path) as binary, error_context(str(path)), as_text(binary, encoding) as text:
        rows = list(json_rows(text))
    if not rows:
        raise InputError(f"{path}: the file holds no records")
    records = []
    for where, value in rows:
        with error_context(place := f"{path}, {where}"):
            records.append((place, as_record(value)))
    return records


def json_rows(text: TextStream, keeps_whole: Callable[[Any], bool] = lambda _: False) -> Rows:
    """JSON Lines, an array, or values one after another: people give any suffix to any of them.

    An array gives its items, unless `keeps_whole` says of the first that they make one record.
    """
    head = text.head
    if _A_VALUE_A_LINE.match(head) or (
        _STARTS_A_LINE.search(head) and not _SPANS_LINES.match(head)
    ):
        return _lines(text, keeps_whole)
    return _values(text, keeps_whole)


def _lines(file: TextStream, keeps_whole: Callable[[Any], bool]) -> Rows:
    lines = iter(file)
    for number, line in enumerate(lines, 1):
        try:
            if len(line) == MAX_RECORD_CHARACTERS:
                while line and line[-1] not in "\r\n":
                    line = next(lines, "")
                raise InputError(_TOO_LONG)
            if not (line := line.strip()):
                continue
            values = [parse_json(file.checked(line))]
        except InputError as error:
            values = _run_together(file, line) or [error]
        if isinstance(first := values[0], list) and first and not keeps_whole(first[0]):
            values = first + values[1:]
        for count, value in enumerate(values, 1):
            yield f"line {number}, record {count}" if len(values) > 1 else f"line {number}", value


def _run_together(file: TextStream, line: str) -> list[Any]:
    """The objects on a line where files were joined, or commas follow them; none if it is bad."""
    values, at, decode = [], _next_value(line, 0), json.JSONDecoder().raw_decode
    try:
        file.checked(line)
        while line.startswith("{", at):
            value, end = decode(line, at)
            values.append(value)
            at = _next_value(line, end)
    except (RecursionError, ValueError):
        return []
    return values if at == len(line) else []


def _next_value(text: str, at: int) -> int:
    return between.end() if (between := _BETWEEN_VALUES.match(text, at)) else at


def _values(file: TextStream, keeps_whole: Callable[[Any], bool]) -> Rows:
    """Bad syntax ends the file, since nothing says where the next record starts."""
    decode = json.JSONDecoder().raw_decode
    text, at, line, count, in_array, ended = "", 0, 1, 0, False, False
    place, first_item, gathered = "", False, list[Any]()
    while True:
        start = _next_value(text, at)
        line += text.count("\n", at, start)
        at = start
        if text.startswith("]" if in_array else "[", at):
            if gathered:
                yield place, next((v for v in gathered if isinstance(v, InputError)), gathered)
            in_array, first_item, gathered, at = not in_array, not in_array, [], at + 1
            continue
        try:
            value, end = decode(text, at)
        except json.JSONDecodeError as error:
            if ended and at == len(text) and not in_array:
                return
            cut_short = error.pos > len(text) - 16 or error.msg.startswith("Unterminated")
            if ended or not cut_short:
                line += text.count("\n", at, error.pos)
                early = error.pos == len(text) or error.msg.startswith("Unterminated")
                cause = "the file ends too early" if early else _cause(error)
                raise InputError(f"line {line}: not valid JSON: {cause}") from None
            if len(text) - at > MAX_RECORD_CHARACTERS:
                raise InputError(f"line {line}: {_TOO_LONG}") from None
            more = file.read(max(_PIECE, len(text) - at))
            text, at, ended = text[at:] + more, 0, not more
            continue
        except (RecursionError, ValueError) as error:
            raise InputError(f"line {line}: {error}") from None
        whole = bool(gathered) or (first_item and keeps_whole(value))
        try:
            file.checked(text[at:end])
        except InputError as error:
            value = error
        if not gathered:
            count += 1
            place = f"line {line}, record {count}"
        if whole:
            gathered.append(value)
        else:
            yield place, value
        line += text.count("\n", at, end)
        at, first_item = end, False
