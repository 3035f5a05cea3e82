"""The one place where a user's bytes become text."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

from rtseg_bench.core.errors import InputError

MAX_RECORD_CHARACTERS = 100_000_000
_HEAD_CHARACTERS = 2**15
_NAME_THE_ENCODING = "save it as UTF-8, or name its --encoding (such as utf-16 or cp1252)"


class TextStream:
    """Text whose `head` can be looked at first, even if it comes from a pipe.

    Undecodable bytes pass as surrogates until `checked`, so that one costs only its record.
    """

    def __init__(self, binary: IO[bytes], encoding: str) -> None:
        try:
            self._encoding = codecs.lookup(encoding).name.removesuffix("-sig")
            codec = "utf-8-sig" if self._encoding == "utf-8" else encoding
            self._rest = io.TextIOWrapper(binary, codec, errors="surrogateescape", newline="")
        except LookupError:
            raise InputError(f"unknown encoding {encoding!r}") from None
        self.head = self._rest.read(_HEAD_CHARACTERS)
        if self.head.count("\0") > 1 + len(self.head) // 100:
            raise InputError(
                f"it is full of NUL bytes, so it is not {self._encoding.upper()} text;"
                f" {_NAME_THE_ENCODING}; save a workbook as CSV, and unpack an archive"
            )
        if self.head.endswith("\r"):
            self.head += self._rest.readline(MAX_RECORD_CHARACTERS)
        self._start = io.StringIO(self.head, newline="")

    def read(self, size: int) -> str:
        text = self._start.read(size)
        return text + self._rest.read(size - len(text))

    def __iter__(self) -> Iterator[str]:
        """The lines. One that is longer than a record may be comes in pieces."""
        for line in self._start:
            whole = line.endswith(("\r", "\n"))
            yield line if whole else line + self._rest.readline(MAX_RECORD_CHARACTERS - len(line))
        while line := self._rest.readline(MAX_RECORD_CHARACTERS):
            yield line

    def checked(self, text: str) -> str:
        if not text.isascii():
            try:
                text.encode()
            except UnicodeEncodeError:
                name = self._encoding.upper()
                raise InputError(f"the text is not {name}; {_NAME_THE_ENCODING}") from None
        return text
