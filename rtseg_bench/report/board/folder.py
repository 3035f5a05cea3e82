"""Writing a board into a folder without harming anything else there."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.files import write_atomically

MANIFEST = ".board-files"
"""The hash of each file as it was written: a file that still has it is ours to replace."""


def write_board(folder: Path, files: Mapping[str, str]) -> None:
    """Write `files`, and remove those of an earlier board that this one lacks."""
    contents = {name: text.encode(errors="backslashreplace") for name, text in files.items()}
    hashes = {name: _hash(content) for name, content in contents.items()}
    ours = [name for name, known in _manifest(folder).items() if _holds(folder / name, known)]
    for name, new in hashes.items():
        if (path := folder / name).exists() and name not in ours and not _holds(path, new):
            raise _in_the_way(path)
    for name in set(ours) - set(files):
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink()
    for name, content in contents.items():
        write_atomically(folder / name, content)
    write_atomically(folder / MANIFEST, json.dumps(hashes, indent=0, sort_keys=True) + "\n")


def _manifest(folder: Path) -> dict[str, str]:
    path = folder / MANIFEST
    try:
        return TypeAdapter(dict[str, str]).validate_json(path.read_bytes()) if path.exists() else {}
    except ValidationError:
        raise _in_the_way(path) from None


def _holds(path: Path, known: str) -> bool:
    return path.is_file() and _hash(path.read_bytes()) == known


def _hash(content: bytes) -> str:
    """Git may change the line ends of a committed board."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{path} was not written by this command, or has been edited since; nothing was changed."
        " Move it away, or give another --out"
    )
