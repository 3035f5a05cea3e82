"""A record of every use of trained weights during a run, however a plug-in reaches them.

It is a file that the environment names, so that threads and child processes write to it too.
"""

import json
import os
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_VARIABLE = "RTSEG_BENCH_WEIGHTS_LOG"
_TOKEN = uuid.uuid4().hex


class Use(NamedTuple):
    folder: str
    fold: int | None
    """The fold that these weights never saw; None for the full weights."""
    text: str
    question: str
    """Both are hashes."""


def record(uses: Iterable[Use]) -> None:
    """Does nothing outside `recording`."""
    if path := os.environ.get(_VARIABLE):
        lines = "".join(json.dumps(use) + "\n" for use in uses).encode()
        with suppress(FileNotFoundError):
            log = os.open(path, os.O_WRONLY | os.O_APPEND)
            with os.fdopen(log, "ab", buffering=0) as file:
                file.write(lines)


@contextmanager
def recording() -> Iterator[Callable[[], list[Use]]]:
    """Yields a function that gives the uses since it was last called."""
    # One name for each process, as a plug-in's worker processes may outlive a run.
    path = Path(tempfile.gettempdir(), f"rtseg-bench-{_TOKEN}-{os.getpid()}")
    outer = os.environ.get(_VARIABLE)
    path.touch(0o600)
    os.environ[_VARIABLE] = str(path)
    try:
        with path.open("rb") as file:
            file.seek(0, os.SEEK_END)
            yield lambda: [Use(*json.loads(line)) for line in file.readlines()]
    finally:
        if outer != str(path):
            path.unlink(missing_ok=True)
            del os.environ[_VARIABLE]
            os.environ.update({_VARIABLE: outer} if outer else {})
