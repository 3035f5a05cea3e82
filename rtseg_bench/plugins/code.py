"""A hash of a segmenter's code, which often changes while its version does not."""

import re
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from rtseg_bench.core.files import is_installed
from rtseg_bench.core.hashing import code_digest
from rtseg_bench.plugins.registry import installed
from rtseg_bench.plugins.segmenter import SegmenterSpec

_IMPORT = re.compile(rb"^\s*(?:from +(\w+)|import +([\w., ]+))", re.MULTILINE)


def segmenter_digest(source: str | SegmenterSpec, spec: SegmenterSpec) -> str:
    """Covers its file or package, and what those import, apart from installed libraries."""
    locations = [spec.factory] if isinstance(spec.factory, str) else []
    if isinstance(source, str):
        declared = installed().segmenters.declarations.get(source, ())
        locations += [plugin for plugin, _ in declared] or [source]
    waiting: list[Path] = []
    for location in (each.rpartition(":")[0] or each for each in locations):
        is_file = location.endswith(".py")
        waiting += [Path(location).expanduser().resolve()] if is_file else _files_of(location)
    files: set[Path] = set()
    # The harness's own code is covered by its version.
    seen = {"rtseg_bench", *sys.stdlib_module_names}
    while waiting:
        if (path := waiting.pop()) not in files:
            files.add(path)
            for name in set() if is_installed(path) else set(_imports(path)) - seen:
                seen.add(name)
                waiting += _files_of(name, unless_installed=True)
    return code_digest(*sorted(files))


def _imports(path: Path) -> Iterator[str]:
    for match in _IMPORT.finditer(path.read_bytes()):
        for name in (match[1] or match[2]).decode().split(","):
            yield from re.findall(r"\w+", name)[:1]


def _files_of(module: str, *, unless_installed: bool = False) -> list[Path]:
    """The source files of the top-level package that holds `module`."""
    try:
        spec = find_spec(module.partition(".")[0])
    except ValueError:  # A module without a spec, such as __main__.
        spec = None
    roots = spec and (spec.submodule_search_locations or [spec.origin or ""])
    return [
        file
        for root in map(Path, roots or ())
        if root.name and not (unless_installed and is_installed(root))
        for file in (root.rglob("*.py") if root.is_dir() else [root])
        if file.is_file()
    ]
