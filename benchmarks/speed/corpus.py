"""`segment` on a corpus ten times as large, and on two Ray workers against one process.

The targets for the larger corpus: the same memory, and at most 11 times the time.
"""

import json
import os
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from benchmarks.speed.inputs import workloads
from benchmarks.speed.process import command
from rtseg_bench import file_digest

SEGMENTER = "lexical-ta"
RAY_TRACES = 20_000


def rows() -> Iterator[dict[str, Any]]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, OMP_NUM_THREADS="1"):
        yield from growth(Path(folder))
        yield from ray_speedup(Path(folder))


def growth(folder: Path) -> Iterator[dict[str, Any]]:
    sentences = workloads()["many short traces"]
    texts = ["".join(sentences[start : start + 4]) for start in range(len(sentences))]
    small = _segment(_corpus(folder, texts, 10_000), "10,000 short traces")
    yield small
    large = _segment(_corpus(folder, texts, 100_000), "100,000 short traces")
    yield large | {"time ratio": large["seconds"] / small["seconds"]}


def ray_speedup(folder: Path) -> Iterator[dict[str, Any]]:
    corpus = _corpus(folder, workloads()["a usual split"], RAY_TRACES)
    alone = _segment(corpus, f"{RAY_TRACES:,} usual traces")
    yield alone
    expected = file_digest(corpus.with_name("out.jsonl"))
    pooled = _segment(corpus, "the same, 2 Ray workers", "--ray", "local", "--workers", "2")
    if file_digest(corpus.with_name("out.jsonl")) != expected:
        raise RuntimeError("Ray's output differs from one process's")
    # Ray's processes are not all waited for, so their memory is not in the peak.
    yield pooled | {"peak MB": None, "speed-up": alone["seconds"] / pooled["seconds"]}


def _corpus(folder: Path, texts: list[str], count: int) -> Path:
    """Each trace gets a number, so that none repeats."""
    path = folder / "corpus.jsonl"
    with path.open("w") as file:
        for number, text in enumerate(islice(cycle(texts), count)):
            print(json.dumps({"id": number, "text": f"Problem {number}. {text}"}), file=file)
    return path


def _segment(corpus: Path, name: str, *flags: str) -> dict[str, Any]:
    out = corpus.with_name("out.jsonl")
    done = command(
        "segment", corpus, "-s", SEGMENTER, "--no-cache", "--out", out, "--overwrite", *flags
    )
    return {"input": name, "seconds": done.seconds, "peak MB": done.peak_mb}
