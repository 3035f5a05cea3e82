"""Result files and folders."""

import json
import re
from collections.abc import Iterable
from importlib.resources import files
from itertools import count
from pathlib import Path

from rtseg_bench.core.errors import InputError, error_context, unknown_name
from rtseg_bench.core.files import write_atomically
from rtseg_bench.core.hashing import digest
from rtseg_bench.formats.records import open_binary, parse_json
from rtseg_bench.results.model import FORMAT_VERSION, Result

PUBLISHED = "published"


def save_result(result: Result, folder: Path, *, overwrite: bool = False) -> Path:
    """Write FOLDER/BENCHMARK/SEGMENTER.json; where that exists, SEGMENTER.2.json and so on."""
    stem = _file_name(result.segmenter.name)
    if result.segmenter.changed_options:
        stem += f"-{digest(result.segmenter.changed_options)[:6]}"
    if result.benchmark.limit:
        stem += f"-first-{result.benchmark.limit}"
    content = _as_json(result)
    for copy in count(1):
        suffix = ".json" if copy == 1 else f".{copy}.json"
        path = folder / _file_name(result.benchmark.name) / f"{stem}{suffix}"
        if overwrite or not path.exists():
            break
    write_atomically(path, content, replace=overwrite)
    return path


def load_results(sources: Iterable[str | Path]) -> list[Result]:
    """The results in files, folders, `published` or `published:NAME`, oldest first.

    Of several runs of one segmenter, with the same options and signature, only the newest counts.
    """
    results = [result for source in sources for result in _load(str(source))]
    newest: dict[tuple[str, str], Result] = {}
    for result in sorted(results, key=lambda result: result.created):
        key = (result.title, result.signature)
        newest.pop(key, None)
        newest[key] = result
    return list(newest.values())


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


def _load(source: str) -> list[Result]:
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


def _as_json(result: Result) -> str:
    """One line for each field and for each trace, so that files stay small and diff well."""
    fields = result.model_dump(mode="json")
    traces = ",\n".join(json.dumps(trace, separators=(",", ":")) for trace in fields.pop("traces"))
    fields = {"format_version": FORMAT_VERSION} | fields
    head = "".join(f"{json.dumps(key)}: {json.dumps(value)},\n" for key, value in fields.items())
    return f'{{\n{head}"traces": [\n{traces}\n]}}\n'
