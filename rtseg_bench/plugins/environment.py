"""The software and hardware that a result was made with."""

import os
import platform
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, entry_points, version
from pathlib import Path

from rtseg_bench.plugins.hooks import GROUP

_LIBRARIES = ("numpy", "scikit-learn", "sentencex", "tokenizers", "torch", "transformers")


@cache
def library_versions() -> dict[str, str]:
    """Python, every package with a plug-in, and the libraries that can move a cut."""
    versions = {"python": platform.python_version()}
    versions |= {dist.name: dist.version for e in entry_points(group=GROUP) if (dist := e.dist)}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def hardware(device: str | None = None) -> str:
    torch = sys.modules.get("torch")
    if device == "cuda" and torch and torch.cuda.is_available():
        return str(torch.cuda.get_device_name())
    cpuinfo = Path("/proc/cpuinfo")
    named = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    processor = named[1] if named else platform.processor() or platform.machine()
    return f"{processor}, {os.cpu_count()} cores"
