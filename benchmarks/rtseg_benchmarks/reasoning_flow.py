"""ReasoningFlow's files: `human-rf`, `wide-rf` and `science-rf`."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from rtseg_bench import GoldTrace, Segment, Trace
from rtseg_benchmarks.sources import Source


def human_rf() -> Iterator[GoldTrace]:
    return _traces(Source.pinned("rt-seg").read(lambda name: name.startswith("rf_data/")))


def wide_rf() -> Iterator[GoldTrace]:
    return _traces(Source.pinned("reasoningflow").read())


def science_rf() -> Iterator[GoldTrace]:
    return _traces(Source.pinned("reasoningflow-science").read())


def human_rf_annotated_by(folder: str) -> Iterator[GoldTrace]:
    """Another annotation of the traces of `human-rf`."""
    return _traces(
        Source.pinned("reasoningflow-references").read(lambda name: name.startswith(folder))
    )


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
