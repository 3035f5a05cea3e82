"""Compressed files, known by their suffix."""

import gzip
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import zstandard

_PIECE = 2**12
_LARGEST_WINDOW = 2**31  # What `zstd --long=31` writes.


class _ZstdFrames(io.RawIOBase):
    """zstandard's own reader ends without a word where a file was cut short."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._ready = file, io.BytesIO()
        self._decompressor = zstandard.ZstdDecompressor(max_window_size=_LARGEST_WINDOW)
        self._frame: Any = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._ready.readinto(buffer)):
            ended = self._frame is None or self._frame.eof
            data = (self._frame and ended and self._frame.unused_data) or self._file.read(_PIECE)
            if not data:
                if ended:
                    break
                raise EOFError("the compressed file ends too early")
            if ended:
                self._frame = self._decompressor.decompressobj()
            try:
                self._ready = io.BytesIO(self._frame.decompress(data))
            except zstandard.ZstdError as error:
                raise OSError(str(error)) from None
        return size


class Compression(NamedTuple):
    reader: Callable[[IO[bytes]], Any]
    compress: Callable[[bytes], bytes]
    """Its results can be joined end to end, and are the same on every run."""

    def decompress(self, data: bytes) -> bytes:
        return bytes(self.reader(io.BytesIO(data)).read())


ZSTD = Compression(lambda file: io.BufferedReader(_ZstdFrames(file)), zstandard.compress)
_GZIP = Compression(gzip.open, partial(gzip.compress, compresslevel=6, mtime=0))
_NONE = Compression(lambda file: file, bytes)
_BY_SUFFIX = {".gz": _GZIP, ".zst": ZSTD, ".zstd": ZSTD}


def compression_of(path: Path) -> Compression:
    return _BY_SUFFIX.get(path.suffix.lower(), _NONE)


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _BY_SUFFIX else path
