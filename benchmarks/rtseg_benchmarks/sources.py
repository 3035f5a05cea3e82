"""Pinned files on GitHub: downloaded once, and checked on every use."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from rtseg_bench import InputError, cache_folder

DATA = Path(__file__).parent / "data"
GITHUB = "https://raw.githubusercontent.com"
PARALLEL_DOWNLOADS = 8
TIMEOUT_SECONDS = 30

log = logging.getLogger("rtseg_bench.downloads")


@dataclass(frozen=True)
class Source:
    folder: str
    """OWNER/REPO/COMMIT/PATH"""
    files: dict[str, str]
    """The SHA-256 of each file below the folder."""
    text_hashes: list[str] = field(default_factory=list)
    question_hashes: list[str] = field(default_factory=list)
    """Both are of the whole benchmark that is made from these files."""

    @classmethod
    @cache
    def pinned(cls, name: str) -> Self:
        return cls(**json.loads((DATA / f"{name}.json").read_bytes()))

    def read(self, wanted: Callable[[str], bool] = bool) -> dict[str, Any]:
        """The parsed JSON of the wanted files, by name."""
        contents = {name: self._cached(name) for name in self.files if wanted(name)}
        if missing := [name for name, content in contents.items() if content is None]:
            log.info("Fetching %d files of %s", len(missing), "/".join(self.folder.split("/")[:2]))
            with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
                contents.update(zip(missing, pool.map(self._download, missing), strict=True))
        return {name: json.loads(content or b"") for name, content in contents.items()}

    def _path(self, name: str) -> Path:
        # Named by content, as the repositories' own paths are too long for Windows.
        return cache_folder() / "data" / self.files[name]

    def _cached(self, name: str) -> bytes | None:
        path = self._path(name)
        content = path.read_bytes() if path.exists() else b""
        return content if hashlib.sha256(content).hexdigest() == self.files[name] else None

    def _download(self, name: str) -> bytes:
        import pooch

        pooch.get_logger().setLevel(logging.WARNING)
        base, path = os.environ.get("RTSEG_BENCH_MIRROR") or GITHUB, self._path(name)
        if base.startswith(("http://", "https://")):
            address = f"{base.rstrip('/')}/{quote(f'{self.folder}/{name}')}"
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        else:
            address, downloader = str(Path(base).expanduser() / self.folder / name), _copy
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            pooch.retrieve(address, self.files[name], path.name, path.parent, downloader=downloader)
        except OSError as error:
            raise InputError(
                f"could not fetch {address}: {error}. Without internet, point RTSEG_BENCH_MIRROR"
                " at a folder or URL laid out as OWNER/REPO/COMMIT/PATH"
            ) from error
        except ValueError as error:
            raise InputError(
                f"{address} does not have its pinned SHA-256: it was changed or cut off"
            ) from error
        return path.read_bytes()


def _copy(source: str, destination: str, _: object) -> None:
    shutil.copyfile(source, destination)
