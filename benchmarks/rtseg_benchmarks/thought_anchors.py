"""Thought Anchors' labelled solutions: `r1-ta`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from rtseg_bench import GoldTrace, Segment, Trace
from rtseg_benchmarks.sources import Source


def r1_ta() -> Iterator[GoldTrace]:
    files = Source.pinned("thought-anchors").read()
    for folder in dict.fromkeys(name.rpartition("/")[0] for name in files):
        solution = files[f"{folder}/base_solution.json"]
        segments = _segments(solution["solution"], files[f"{folder}/chunks_labeled.json"])
        question = solution["prompt"].partition("Problem:")[2].rpartition("Solution:")[0].strip()
        generator, outcome, _ = folder.split("/")
        yield GoldTrace(
            Trace(folder, solution["solution"][: segments[-1].end], question),
            {"": segments},
            {"generator": generator, "domain": "math", "solution": outcome.partition("_")[0]},
        )


def _segments(text: str, chunks: list[dict[str, Any]]) -> list[Segment]:
    """Runs of chunks with one tag. Chunks differ from the trace in white space, so skip it."""
    visible = [offset for offset, character in enumerate(text) if not character.isspace()]
    squeezed = "".join(text.split())
    segments, cursor = [], 0
    for tag, run in groupby(chunks, key=lambda chunk: chunk["function_tags"][0]):
        starts = []
        for chunk in run:
            wanted = "".join(chunk["chunk"].split())
            starts.append(squeezed.index(wanted, cursor))
            cursor = starts[-1] + len(wanted)
        segments.append(Segment(visible[starts[0]], visible[cursor - 1] + 1, tag))
    return segments
