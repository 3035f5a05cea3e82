"""`prompted` against a server that takes 200 ms a call: python -m benchmarks.speed.prompted"""

import time
from collections.abc import Iterator
from typing import Any

from tabulate import tabulate

from rtseg_bench import OutputCache, Runner, load_benchmark
from rtseg_segmenters.units import sentences
from tests.segmenters.prompted.chat_server import ChatServer


def rows() -> Iterator[dict[str, Any]]:
    traces = [gold.trace for gold in load_benchmark("human-rf").traces]
    units = sum(len(sentences(trace.text)) for trace in traces)
    cache, serial = OutputCache(), 0.0
    runs = {
        "serial": ({"concurrency": 1}, None),
        "default concurrency": ({}, cache),
        "second run": ({}, cache),
    }
    with ChatServer(delay=0.2) as server:
        for name, (options, own_cache) in runs.items():
            given = {"base_url": server.url, "model_name": "rule", "labels": "rf"}
            runner = Runner("prompted", given | options, own_cache)
            _ = runner.segmenter  # Importing the client is no part of the time.
            server.requests.clear()
            started = time.perf_counter()
            if any(prediction.error for prediction in runner.predict(traces)):
                raise RuntimeError(f"a trace failed in the {name} run")
            seconds = time.perf_counter() - started
            serial = serial or seconds
            yield {
                "run": name,
                "units": units,
                "calls": len(server.requests),
                "seconds": seconds,
                "times serial": serial / seconds,
            }


if __name__ == "__main__":
    print(tabulate(rows(), "keys", "github", floatfmt=".2f"))
