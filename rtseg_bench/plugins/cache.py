"""A store of model outputs that processes can share."""

import json
import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.files import cache_folder

if TYPE_CHECKING:
    import numpy as np

Arrays: TypeAlias = "dict[str, np.ndarray]"
Item = TypeVar("Item")
Output = TypeVar("Output")

DEFAULT_CAP_MB = 2048
MEMORY_CAP_MB = 256
_JSON = b"json:"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_TABLES = """
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS outputs (key TEXT PRIMARY KEY, used REAL, checksum INT, value BLOB);
CREATE INDEX IF NOT EXISTS by_use ON outputs (used);
"""

log = logging.getLogger(__name__)


class OutputCache:
    """Named arrays, or JSON values, under string keys; least recently used first out.

    Without a path it lives in memory, so that segmenters in one run still share their work.
    It only ever saves time: whatever cannot be read back is computed again.
    """

    def __init__(self, path: Path | None = None, cap_mb: float = MEMORY_CAP_MB) -> None:
        self.path = path
        self.cap_bytes = cap_mb * 2**20
        self.hits = 0
        self.misses = 0
        self._lock = threading.RLock()
        self._process = os.getpid()

    @classmethod
    def on_disk(cls) -> Self:
        """The user's cache, capped at RTSEG_BENCH_CACHE_MB."""
        cap = os.environ.get("RTSEG_BENCH_CACHE_MB") or str(DEFAULT_CAP_MB)
        if not cap.isdecimal():
            raise InputError(f"RTSEG_BENCH_CACHE_MB must be a whole number, not {cap!r}")
        return cls(cache_folder() / "outputs.sqlite", int(cap))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, self.cap_bytes / 2**20)

    def fetch(
        self,
        keys: Sequence[str],
        items: Sequence[Item],
        compute: Callable[[list[Item]], Iterable[Output]],
    ) -> list[Output]:
        """The outputs for `items`, one key each. `compute` gets each missing item once.

        If it yields, each output is stored as it comes. An exception in place of an output is
        passed on, and not stored.
        """
        found = self.get_many(keys)
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in found}
        if missing:
            outputs = compute(list(missing.values()))
            pairs = zip(missing, outputs, strict=True)
            # One transaction is much faster for outputs that are all there already.
            for group in [pairs] if isinstance(outputs, Sized) else ([pair] for pair in pairs):
                computed = {key: _as_stored(output) for key, output in group}
                self.put_many({k: v for k, v in computed.items() if not isinstance(v, Exception)})
                found |= computed
        return [found[key] for key in keys]

    def get_many(self, keys: Iterable[str]) -> dict[str, Any]:
        wanted, found = set(keys), {}
        with self._tolerating_faults(), self._database as database:
            for key in wanted:
                query = "SELECT checksum, value FROM outputs WHERE key = ?"
                row = database.execute(query, (key,)).fetchone()
                if row and isinstance(row[1], bytes) and row[0] == _checksum(key, row[1]):
                    found[key] = _decoded(row[1])
            now = time.time()
            database.executemany(
                "UPDATE outputs SET used = ? WHERE key = ?", [(now, key) for key in found]
            )
        self.hits += len(found)
        self.misses += len(wanted) - len(found)
        return found

    def put_many(self, outputs: Mapping[str, Any]) -> None:
        values = {key: _encoded(output) for key, output in outputs.items()}
        rows = [(key, time.time(), _checksum(key, value), value) for key, value in values.items()]
        with self._tolerating_faults(), self._database as database:
            database.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?, ?, ?)", rows)
            while self._bytes_used() > self.cap_bytes:
                evicted = database.execute(
                    "DELETE FROM outputs WHERE key IN (SELECT key FROM outputs ORDER BY used"
                    " LIMIT (SELECT count(*) / 20 + 1 FROM outputs))"
                )
                if not evicted.rowcount:
                    break

    def clear(self) -> None:
        if database := self.__dict__.pop("_database", None):
            database.close()
        if self.path:
            for suffix in ("", "-journal"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    @cached_property
    def _database(self) -> sqlite3.Connection:
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path or ":memory:", timeout=60, check_same_thread=False)
        database.executescript(_TABLES)
        return database

    def _bytes_used(self) -> int:
        pages, free, size = (
            int(self._database.execute(f"PRAGMA {name}").fetchone()[0])
            for name in ("page_count", "freelist_count", "page_size")
        )
        return (pages - free) * size

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        if self.path and self._process != os.getpid():
            # SQLite forbids using a connection across a fork.
            self.__dict__.pop("_database", None)
            self._process = os.getpid()
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, OSError) as error:
            log.warning("The cache at %s failed (%s); computing without it.", self.path, error)
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                self.clear()


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _is_arrays(output: Any) -> bool:
    return isinstance(output, dict) and any(hasattr(each, "__array__") for each in output.values())


def _as_stored(output: Any) -> Any:
    """JSON turns tuples into lists, so a first run must see that as a second run will."""
    unchanged = _is_arrays(output) or isinstance(output, Exception)
    return output if unchanged else _decoded(_encoded(output))


def _encoded(output: Any) -> bytes:
    if not _is_arrays(output):
        return _JSON + json.dumps(output).encode()
    import numpy as np
    from safetensors.numpy import save

    # safetensors writes an array's buffer as it lies, whatever its strides.
    return save({name: np.asarray(array, order="C") for name, array in output.items()})


def _decoded(value: bytes) -> Any:
    if value.startswith(_JSON):
        return json.loads(value.removeprefix(_JSON))
    from safetensors.numpy import load

    return load(value)
