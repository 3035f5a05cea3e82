"""This project's own model-labelled gold: `varied-rf` and `varied-ta`.

A line of the data gives each segment's start and label under both schemas. It holds the text only
of the traces that were written for this project; the others are downloaded.
"""

import json
from collections.abc import Iterator
from typing import Any

from rtseg_bench import GoldTrace, Segment, Trace
from rtseg_benchmarks.sources import DATA, Source

_DOWNLOADED = {
    "generator": "DeepSeek-R1-Distill-Qwen-32B",
    "domain": "mixed",
    "language": "en",
}


def varied(schema: str) -> Iterator[GoldTrace]:
    [records] = Source.pinned("steering-vectors").read().values()
    for line in read_lines("varied.jsonl"):
        if "text" in line:
            trace = Trace(line["id"], line["text"], line["question"])
            meta = {"generator": "model-written"} | line["meta"]
        else:
            text = records[int(line["id"].removeprefix("steering-"))]["thinking_process"]
            trace, meta = Trace(line["id"], text), _DOWNLOADED
        yield GoldTrace(trace, {"": segments_of(line[schema], trace.text)}, meta)


def read_lines(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (DATA / name).read_bytes().splitlines()]


def segments_of(starts: list[tuple[int, str | None]], text: str) -> list[Segment]:
    ends = [*(start for start, _ in starts[1:]), len(text)]
    return [Segment(start, end, label) for (start, label), end in zip(starts, ends, strict=True)]
