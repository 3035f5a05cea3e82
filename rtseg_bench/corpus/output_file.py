"""An output file that grows a batch at a time, and that an interrupted run can continue."""

import gzip
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rtseg_bench.core.errors import InputError
from rtseg_bench.running.journal import Journal, open_journal

_START_AGAIN = "pass --overwrite without --resume to start again"


class Position(NamedTuple):
    """How far a run has come."""

    traces: int = 0
    failed: int = 0
    input_checksum: int = 0


class _Checkpoint(NamedTuple):
    size: int = 0
    checksum: int = 0
    position: Position = Position()


class OutputFile:
    """The journal's first entry names the input and settings; each later one ends a batch.

    A batch is written before its entry, so whatever lies past the last entry can be cut off.
    """

    def __init__(self, path: Path, journal: Journal, job: Mapping[str, str], resume: bool) -> None:
        self.path, self._journal, self._job = path, journal, job
        self._last = self._checked_checkpoint() if resume else _Checkpoint()
        self._new = not resume
        self.position = self._last.position

    def write(self, data: bytes, position: Position) -> None:
        # Only now, so that a run that never gets going leaves earlier output as it was.
        if self._new:
            self._journal.clear()
            self._journal.append(self._job)
            self._new = False
        if self.path.suffix.lower() == ".gz":
            data = gzip.compress(data, compresslevel=6, mtime=0)
        size, checksum, _ = self._last
        with self.path.open("ab") as file:
            file.truncate(size)
            file.write(data)
        self._last = _Checkpoint(size + len(data), zlib.crc32(data, checksum), position)
        self._journal.append(self._last)

    def _checked_checkpoint(self) -> _Checkpoint:
        if not self._journal.entries:
            raise InputError(
                f"cannot resume: no run of `segment` wrote {self.path}; {_START_AGAIN}"
            )
        job, *entries = self._journal.entries
        if changed := [part for part in self._job if job.get(part) != self._job[part]]:
            parts = " and the ".join(changed)
            raise InputError(f"cannot resume {self.path}: the {parts} changed; {_START_AGAIN}")
        # After a power cut, the journal may be ahead of the file.
        length = self.path.stat().st_size
        size, checksum, position = next(
            (entry for entry in reversed(entries) if entry[0] <= length), _Checkpoint()
        )
        found = 0
        with self.path.open("rb") as file:
            while chunk := file.read(min(2**20, size - file.tell())):
                found = zlib.crc32(chunk, found)
        if found != checksum:
            raise InputError(f"cannot resume: {self.path} was edited; {_START_AGAIN}")
        return _Checkpoint(size, checksum, Position(*position))


def check_free(path: Path, *, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder; --out takes a file")
    if path.is_file() and not overwrite:
        resume = ", or --resume to continue it" if _journal_path(path).exists() else ""
        raise InputError(f"{path} exists already; pass --overwrite to replace it{resume}")


@contextmanager
def open_output(
    path: Path, job: Mapping[str, str], *, resume: bool, overwrite: bool
) -> Iterator[OutputFile]:
    """The journal stays, so that resuming a finished run is checked too, and changes nothing."""
    with open_journal(_journal_path(path), keep=True) as journal:
        check_free(path, overwrite=overwrite or resume)
        yield OutputFile(path, journal, job, resume and path.exists())


def _journal_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.journal")
