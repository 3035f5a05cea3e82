"""Result files and folders."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from itertools import count
from pathlib import Path

from rtseg_bench.core.errors import InputError, error_context, unknown_name
from rtseg_bench.core.files import write_atomically
from rtseg_bench.core.hashing import digest
from rtseg_bench.formats.records import open_binary, parse_json
from rtseg_bench.results.identity import newest
from rtseg_bench.results.model import FORMAT_VERSION, Result

PUBLISHED = "published"


def save_result(result: Result, folder: Path, *, overwrite: bool = False) -> Path:
    """Write FOLDER/BENCHMARK/SEGMENTER.json; where that exists, SEGMENTER.2.json and so on.

    `overwrite` replaces only an earlier run of the same thing.
    """
    stem = _file_name(result.segmenter.name)
    if changes := result.segmenter.changed_options:
        stem += f"-{digest(changes)[:6]}"
    if result.segmenter.boundaries:
        stem += f"-on-{_file_name(result.segmenter.boundaries)}"
    if result.benchmark.limit:
        stem += f"-first-{result.benchmark.limit}"
    for copy in count(1):
        suffix = ".json" if copy == 1 else f".{copy}.json"
        path = folder / _file_name(result.benchmark.name) / f"{stem}{suffix}"
        if not path.exists() or (overwrite and _may_replace(result, path)):
            break
    write_result(result, path, replace=overwrite)
    return path


def write_result(result: Result, path: Path, *, replace: bool) -> None:
    """One line for each field and for each trace, so that files stay small and diff well."""
    fields = result.model_dump(mode="json")
    rows = (
        {k: v for k, v in t.items() if (k, v) != ("labels", None)} for t in fields.pop("traces")
    )
    traces = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
    fields = {"format_version": FORMAT_VERSION} | fields
    head = "".join(f"{json.dumps(key)}: {json.dumps(value)},\n" for key, value in fields.items())
    write_atomically(path, f'{{\n{head}"traces": [\n{traces}\n]}}\n', replace=replace)


def find_by_fingerprint(folder: Path, benchmark: str, fingerprint: str) -> Path | None:
    """The newest result that `save_result` wrote with this fingerprint."""
    paths = (folder / _file_name(benchmark)).glob("*.json")
    found = [path for path in paths if fingerprint.encode() in path.read_bytes()]
    return max(found, key=lambda path: path.stat().st_mtime_ns, default=None)


def load_results(sources: Iterable[str | Path]) -> list[Result]:
    """The results in files, folders, `published` or `published:NAME`, oldest first."""
    return latest_results([result for source in sources for result in read_source(str(source))])


def latest_results(results: Iterable[Result]) -> list[Result]:
    """Of several runs of one thing only the newest counts. The rest get titles that differ."""
    kept = newest(sorted(results, key=lambda each: each.created), lambda each: each.identity)
    by_title = defaultdict(list)
    for result in kept:
        by_title[result.title].append(result)
    for title, group in by_title.items():
        if len({result.identity[:2] for result in group}) > 1:
            for result in group:
                origin, changes = result.identity.origin, result.segmenter.changes
                words = [origin] if origin and origin != title.partition(" ")[0] else []
                result.qualifier = " ".join(words + changes * result.segmenter.named)
    return kept


def is_published(source: str) -> bool:
    """Whether `source` means the shipped results; a file or folder of that name comes first."""
    return source.partition(":")[0] == PUBLISHED and not Path(source).exists()


def published_folder() -> Path:
    return Path(str(files("rtseg_leaderboard")))


def read_result(path: Path) -> Result | None:
    """None for JSON that is something else."""
    with open_binary(path) as file, error_context(str(path)):
        document = parse_json(file.read())
        if not (isinstance(document, dict) and {"format_version", "signature"} <= document.keys()):
            return None
        if document["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"format version {document['format_version']} needs a newer rtseg-bench"
            )
        return Result.model_validate(document)


def read_source(source: str) -> list[Result]:
    """Every result there, also those that later ones replace."""
    path = Path(source)
    if is_published(source):
        name = source.partition(":")[2]
        stems = {found.stem for found in published_folder().glob("*/*.json")}
        if name and name not in stems:
            raise unknown_name("published result", name, stems)
        paths = sorted(published_folder().glob(f"*/{name or '*'}.json"))
    elif path.exists():
        paths = sorted(path.rglob("*.json")) if path.is_dir() else [path]
    else:
        raise InputError(
            f"{source}: no such file or folder (for the published results, say {PUBLISHED}"
            f" or {PUBLISHED}:NAME)"
        )
    results = [result for result in map(read_result, paths) if result]
    if not results:
        raise NoResultsError(f"{source}: holds no saved result")
    return results


class NoResultsError(InputError):
    """The source exists, but nothing in it is a result."""


def _file_name(name: str) -> str:
    """Safe on any file system; names that lose something in the process stay distinct."""
    safe = re.sub(r"[^a-z0-9_-]+", "_", name.lower())[-80:]
    return safe if safe == name else f"{safe}-{digest(name)[:6]}"


def _may_replace(result: Result, path: Path) -> bool:
    try:
        earlier = read_result(path)
    except InputError:
        return True
    return earlier is not None and result.identity.replaces(earlier.identity)
