"""An append-only record of finished work, from which an interrupted run continues."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from rtseg_bench.core.errors import InputError


class Journal:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.entries: list[Any] = []
        """What earlier attempts recorded. A last line that was cut short is dropped."""
        file.seek(0)
        whole = 0
        for line in file:
            try:
                self.entries.append(json.loads(line[: line.index(b"\n")]))
            except ValueError:
                break
            whole += len(line)
        file.truncate(whole)

    def append(self, entry: Any) -> None:
        self._file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
        self._file.flush()

    def clear(self) -> None:
        self._file.truncate(0)
        self.entries = []


@contextmanager
def open_journal(path: Path, *, keep: bool = False) -> Iterator[Journal]:
    """The journal at `path`, held by this process alone.

    Unless it is to be kept, it is removed once the block finishes.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{path}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is doing the same work in {path.parent}") from None
    finished = False
    try:
        with path.open("a+b") as file:
            yield Journal(file)
        finished = not keep
    finally:
        if path.exists() and (finished or not path.stat().st_size):
            path.unlink()
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)
