"""Stable hashes of data and code."""

import hashlib
import json
from pathlib import Path

from rtseg_bench.core.traces import Trace

_CHUNK = 8192


def digest(*parts: object) -> str:
    """The SHA-256 of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def code_digest(*paths: str | Path) -> str:
    """A hash of source files, for cache keys: an edit must not hide behind a cache."""
    return digest(*(file_digest(Path(path)) for path in paths))


def without_space(text: str) -> str:
    if len(text) <= _CHUNK:
        return "".join(text.split())
    # All the words of a long text at once would outgrow the processor's cache.
    return "".join(without_space(text[at : at + _CHUNK]) for at in range(0, len(text), _CHUNK))


def text_hash(text: str) -> str:
    """Names a text or question without holding it. White space does not count."""
    return hashlib.sha256(without_space(text).encode(errors="surrogatepass")).hexdigest()[:16]


def question_hash(trace: Trace) -> str:
    """A trace without a question is a group of its own."""
    question = trace.question or ""
    return text_hash(question if question.strip() else trace.text)


def trace_hashes(trace: Trace) -> set[str]:
    """Whatever was fitted on a trace with one of these has met this trace or a sibling of it."""
    return {text_hash(trace.text), question_hash(trace)}
