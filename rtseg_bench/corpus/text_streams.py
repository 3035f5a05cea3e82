"""Records from plain text, JSON and JSON Lines, read a piece at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.traces import MAX_TRACE_CHARACTERS
from rtseg_bench.formats.records import parse_json

Rows = Iterator[tuple[str, Any]]
"""Each record's place in its file, and the record, or an InputError that says why not."""

MAX_RECORD_CHARACTERS = 100_000_000
_PIECE = 2**16
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_TOO_LONG = f"the record is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters"


def check_decoded(text: str) -> str:
    """Streams pass on undecodable bytes as surrogates, so that one costs only its record."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError(
                "the text is not UTF-8; save it as UTF-8, or name its --encoding (such as cp1252)"
            ) from None
    return text


def whole_text(file: IO[str]) -> Rows:
    text = file.read(MAX_TRACE_CHARACTERS + 1)
    if len(text) > MAX_TRACE_CHARACTERS:
        raise InputError(f"the trace is over the limit of {MAX_TRACE_CHARACTERS:,} characters")
    yield "", check_decoded(text)


def json_lines(file: IO[str]) -> Rows:
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_CHARACTERS), ""), 1):
        try:
            if len(line) == MAX_RECORD_CHARACTERS:
                while line and line[-1] not in "\r\n":
                    line = file.readline(_PIECE)
                raise InputError(_TOO_LONG)
            # Files that were joined end to end have byte-order marks inside.
            if line := line.lstrip("\ufeff").strip():
                yield f"line {number}", parse_json(check_decoded(line))
        except InputError as error:
            yield f"line {number}", error


def json_values(file: IO[str]) -> Rows:
    """The items of an array, or values that follow one another. Bad syntax ends the file."""
    decode = json.JSONDecoder().raw_decode
    text, at, line, count, in_array, ended = "", 0, 1, 0, False, False
    while True:
        start = between.end() if (between := _BETWEEN_VALUES.match(text, at)) else at
        line += text.count("\n", at, start)
        at = start
        if text.startswith("]" if in_array else "[", at):
            in_array, at = not in_array, at + 1
            continue
        try:
            value, end = decode(text, at)
        except json.JSONDecodeError as error:
            if ended and at == len(text) and not in_array:
                return
            cut_short = error.pos > len(text) - 16 or error.msg.startswith("Unterminated")
            if ended or not cut_short:
                line += text.count("\n", at, error.pos)
                cause = "the file ends too early" if cut_short else error.msg
                raise InputError(f"line {line}: not valid JSON: {cause}") from None
            if len(text) - at > MAX_RECORD_CHARACTERS:
                raise InputError(f"line {line}: {_TOO_LONG}") from None
            more = file.read(max(_PIECE, len(text) - at))
            text, at, ended = text[at:] + more, 0, not more
            continue
        except (RecursionError, ValueError) as error:
            raise InputError(f"line {line}: {error}") from None
        try:
            check_decoded(text[at:end])
        except InputError as error:
            value = error
        count += 1
        yield f"line {line}, record {count}", value
        line += text.count("\n", at, end)
        at = end
