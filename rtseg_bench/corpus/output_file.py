"""An output file that grows a batch at a time, and that a later run can continue and mend."""

import os
import shutil
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import IO, Any, NamedTuple

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import digest
from rtseg_bench.corpus.sources import Inputs, both_input_and_output
from rtseg_bench.formats.compression import compression_of
from rtseg_bench.running.journal import Journal, open_journal

_START_AGAIN = "pass --overwrite without --resume to start again"
_WRITTEN = "written"


class Position(NamedTuple):
    """How far a run has come."""

    traces: int = 0
    failed: int = 0
    input_checksum: int = 0


class Piece(NamedTuple):
    """What is written for one trace."""

    data: bytes
    failed: bool


class _Batch(NamedTuple):
    """The file and the run at the end of a batch."""

    size: int = 0
    checksum: int = 0
    position: Position = Position()
    failures: Sequence[Sequence[int]] = ()
    """Each failed trace's number, and its piece's start and end in the uncompressed batch."""

    @classmethod
    def from_json(cls, entry: Sequence[Any]) -> "_Batch":
        size, checksum, position, *failures = entry
        return cls(size, checksum, Position(*position), *failures)


class OutputFile:
    """Never changes a byte that it cannot show to be its own.

    The journal's first entry names the input and settings. Each change to the file is announced
    by an entry (one more batch, or all batches anew), made, and then confirmed by another.
    """

    def __init__(self, path: Path, journal: Journal, job: Mapping[str, str]) -> None:
        self.path, self._journal, self._job = path, journal, job
        self._compression = compression_of(path)
        self._batches: list[_Batch] = []
        self._new = True

    @property
    def position(self) -> Position:
        return self._last.position

    @property
    def _last(self) -> _Batch:
        return self._batches[-1] if self._batches else _Batch()

    def resume(self) -> None:
        if not self._journal.entries:
            raise InputError(
                f"cannot resume: no run of `segment` wrote {self.path}; {_START_AGAIN}"
            )
        job = self._journal.entries[0]
        if changed := [p for p in self._job if p != "paths" and job.get(p) != self._job[p]]:
            parts = " and the ".join(changed)
            raise InputError(f"cannot resume {self.path}: the {parts} changed; {_START_AGAIN}")
        if (batches := self._batches_in_file()) is None:
            raise self._edited()
        self._batches, self._new = batches, False
        if self._journal.entries[-1] == _WRITTEN:
            with self.path.open("rb") as file:
                file.seek(self._last.size)
                if (rest := file.read()) and not _is_half_a_line(rest):
                    raise self._edited()

    def is_earlier_output(self) -> bool:
        """Whether it was made from the same paths, and is as it was left."""
        entries = self._journal.entries
        same_paths = bool(entries) and entries[0].get("paths") == self._job["paths"]
        return same_paths and self._batches_in_file() is not None

    def failed_traces(self) -> set[int]:
        return {number for batch in self._batches for number, _, _ in batch.failures}

    def write(self, pieces: Sequence[Piece], position: Position) -> None:
        # Only now, so that a run that never gets going leaves earlier output as it was.
        if self._new:
            self._start()
        data = self._compression.compress(b"".join(piece.data for piece in pieces))
        last, failures = self._last, []
        if position.failed > last.position.failed:
            ends = accumulate(len(piece.data) for piece in pieces)
            for number, (piece, end) in enumerate(zip(pieces, ends, strict=True)):
                if piece.failed:
                    failures.append([last.position.traces + number, end - len(piece.data), end])
        batch = _Batch(last.size + len(data), zlib.crc32(data, last.checksum), position, failures)
        with self.path.open("r+b") as file:
            # Past the last batch may lie only what a write that was cut short left of this one.
            shortened = file.seek(0, os.SEEK_END) < last.size
            file.seek(last.size)
            if shortened or not (data.startswith(rest := file.read()) or _is_half_a_line(rest)):
                raise self._edited()
            self._journal.append(batch)
            file.truncate(file.seek(last.size))
            file.write(data)
            _sync(file)
        self._journal.append(_WRITTEN)
        self._batches.append(batch)

    def mend(self, retried: Iterator[Piece]) -> None:
        """Put a new piece in the place of each failed trace, in a copy that replaces the file."""
        if not self.failed_traces():
            next(retried, None)  # It checks the input on its way.
            return
        target = self.path.resolve()
        copy = target.with_name(f".{target.name}.mending")
        try:
            with target.open("rb") as old, copy.open("wb") as new:
                shutil.copymode(target, copy)
                batches = list(self._mended(old, new, retried))
                next(retried, None)
                shutil.copyfileobj(old, new)
                _sync(new)
                size = old.tell()
            if batches[-1][:3] == self._last[:3]:
                return
            # The retries may have taken hours, and the user may have been at the file meanwhile.
            if target.stat().st_size != size or not self._starts_with(self._last):
                raise self._edited()
            self._journal.append({"batches": batches})
            copy.replace(target)
            self._journal.append(_WRITTEN)
            self._batches = batches
        finally:
            copy.unlink(missing_ok=True)

    def _mended(self, old: IO[bytes], new: IO[bytes], retried: Iterator[Piece]) -> Iterator[_Batch]:
        checksum = failed = 0
        for batch in self._batches:
            data, failures = old.read(batch.size - old.tell()), []
            if batch.failures:
                text, mended, at = self._compression.decompress(data), bytearray(), 0
                for number, start, end in batch.failures:
                    piece = next(retried)
                    mended += text[at:start] + piece.data
                    if piece.failed:
                        failures.append([number, len(mended) - len(piece.data), len(mended)])
                    at = end
                data = self._compression.compress(bytes(mended) + text[at:])
            new.write(data)
            checksum, failed = zlib.crc32(data, checksum), failed + len(failures)
            yield _Batch(new.tell(), checksum, batch.position._replace(failed=failed), failures)

    def _start(self) -> None:
        target, mode = self.path.resolve(), None
        # A new file, not an emptied one: `cat` may still be piping the old one in.
        with suppress(FileNotFoundError):
            mode = target.stat().st_mode
            target.unlink()
        self._journal.clear()
        self._journal.append(self._job)
        target.touch(0o666 if mode is None else mode & 0o777)
        self._new = False

    def _batches_in_file(self) -> list[_Batch] | None:
        """What the journal says was written; None if the file does not start so."""
        batches: list[_Batch] = []
        announced = None
        for entry in self._journal.entries[1:]:
            if entry == _WRITTEN:
                _apply(announced, batches)
            announced = None if entry == _WRITTEN else entry
        if announced and self._starts_with((changed := _apply(announced, batches.copy()))[-1]):
            self._journal.append(_WRITTEN)
            return changed
        return batches if not batches or self._starts_with(batches[-1]) else None

    def _starts_with(self, batch: _Batch) -> bool:
        checksum = 0
        with self.path.open("rb") as file:
            while chunk := file.read(min(2**20, batch.size - file.tell())):
                checksum = zlib.crc32(chunk, checksum)
            return (file.tell(), checksum) == batch[:2]

    def _edited(self) -> InputError:
        return InputError(
            f"cannot resume: {self.path} was edited, and is left as it is; choose another --out,"
            f" or {_START_AGAIN}"
        )


def _is_half_a_line(rest: bytes) -> bool:
    return rest.startswith(b'{"') and b"\n" not in rest and not rest.rstrip().endswith(b"}")


def _sync(file: IO[bytes]) -> None:
    """Or else a power cut could leave the journal ahead of the file, which looks like an edit."""
    file.flush()
    os.fsync(file.fileno())


def _apply(entry: Any, batches: list[_Batch]) -> list[_Batch]:
    if isinstance(entry, dict):
        batches[:] = map(_Batch.from_json, entry["batches"])
    else:
        batches.append(_Batch.from_json(entry))
    return batches


def check_free(path: Path, *, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder; --out takes a file")
    if path.is_file() and not overwrite:
        resume = ", or --resume to continue it" if _journal_path(path).exists() else ""
        raise InputError(f"{path} exists already; pass --overwrite to replace it{resume}")


@contextmanager
def open_output(
    path: Path, job: Mapping[str, str], inputs: Inputs, *, resume: bool, overwrite: bool
) -> Iterator[OutputFile]:
    """The journal stays, so that resuming a finished run is checked too, and changes nothing."""
    paths = digest([str(each.resolve()) for each in inputs.named])
    with open_journal(_journal_path(path), keep=True) as journal:
        output = OutputFile(path, journal, {**job, "paths": paths})
        if resume and path.exists():
            output.resume()
        elif inputs.out_in_folder and not output.is_earlier_output():
            raise both_input_and_output(path)
        check_free(path, overwrite=overwrite or resume)
        yield output


def _journal_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.journal")
