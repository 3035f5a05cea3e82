"""ReasoningFlow's files: `human-rf` and `wide-rf`."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from rtseg_bench import GoldTrace, Segment, Trace
from rtseg_benchmarks.sources import Source


def human_rf() -> Iterator[GoldTrace]:
    return _traces(Source.pinned("rt-seg").read(lambda name: name.startswith("rf_data/")))


def wide_rf() -> Iterator[GoldTrace]:
    return _traces(Source.pinned("reasoningflow").read())


def _traces(files: dict[str, Any]) -> Iterator[GoldTrace]:
    for name, file in files.items():
        raw = file["raw_text"]
        segments = [
            Segment(node["start"], node["end"], node["label"])
            for node in file["nodes"]
            if node["source"] == "response"
        ]
        yield GoldTrace(
            Trace(PurePosixPath(name).stem, raw["response"], raw["question"]),
            {"": segments},
            {key: file["metadata"][key] for key in ("generator", "domain")},
        )
