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

_INSTRUCTIONS = ("amx_bf16", "avx512_bf16", "avx512f", "avx2")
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
    facts = cpuinfo.read_text() if cpuinfo.exists() else ""
    named = re.search(r"model name\s*: (.+)", facts)
    processor = named[1] if named else platform.processor() or platform.machine()
    # Clouds give one name to processors whose matrix products differ severalfold in speed.
    vectors = next((f" ({name})" for name in _INSTRUCTIONS if name in facts.split()), "")
    return f"{processor}{vectors}, {os.cpu_count()} cores"
