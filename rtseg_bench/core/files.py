"""Where things are stored, and writing them whole or not at all."""

import os
import uuid
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("RTSEG_BENCH_CACHE") or user_cache_path("rtseg-bench"))


def is_installed(path: Path) -> bool:
    """Whether a source file is part of an installed package, as opposed to work in progress."""
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def write_atomically(path: Path, content: str | bytes, *, replace: bool = True) -> None:
    """Write `path` so that no reader ever sees a part of it.

    With `replace=False` an existing file raises FileExistsError.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as file:
            # Lone surrogates become \ud83d, which is also how JSON spells them.
            file.write(
                content.encode(errors="backslashreplace") if isinstance(content, str) else content
            )
            file.flush()
            os.fsync(file.fileno())
        if not replace and path.exists():
            raise FileExistsError(f"{path} exists already; pass --overwrite to replace it")
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
