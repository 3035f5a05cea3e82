"""`analyse` on 10,000 and 100,000 traces: python -m benchmarks.speed.analyse

The targets: under a minute, and memory that grows by no more than a row for each trace.
"""

import json
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tabulate import tabulate

from benchmarks.speed.process import command
from rtseg_bench import load_benchmark
from rtseg_bench.formats.trace_format import gold_record

MODELS = 4


def rows() -> Iterator[dict[str, Any]]:
    """The traces are those of `human-rf` with their gold segments, over and over."""
    benchmark = load_benchmark("human-rf")
    records = [gold_record(gold, benchmark.schema) for gold in benchmark.traces]
    with TemporaryDirectory() as folder:
        corpus = Path(folder, "segmented.jsonl")
        for count in (10_000, 100_000):
            with corpus.open("w") as file:
                for number, record in enumerate(islice(cycle(records), count)):
                    meta = {"model": f"model-{number % MODELS}", "correct": number % 3 > 0}
                    own = {"id": number, "question": f"Problem {number // MODELS}", "meta": meta}
                    print(json.dumps(record | own), file=file)
            out = Path(folder, str(count))
            done = command("analyse", corpus, "--by", "model", "--by", "correct", "--out", out)
            yield {
                "traces": count,
                "input MB": corpus.stat().st_size / 2**20,
                "seconds": done.seconds,
                "peak MB": done.peak_mb,
            }


if __name__ == "__main__":
    print(tabulate(list(rows()), "keys", "github", floatfmt=".1f"))
