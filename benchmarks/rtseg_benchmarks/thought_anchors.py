"""Thought Anchors' labelled solutions: `r1-ta`."""

from collections.abc import Iterator

from rtseg_bench import GoldTrace, Trace
from rtseg_benchmarks.runs import labelled_runs
from rtseg_benchmarks.sources import Source


def r1_ta() -> Iterator[GoldTrace]:
    files = Source.pinned("thought-anchors").read()
    for folder in dict.fromkeys(name.rpartition("/")[0] for name in files):
        solution = files[f"{folder}/base_solution.json"]
        chunks = files[f"{folder}/chunks_labeled.json"]
        tagged = [(chunk["chunk"], chunk["function_tags"][0]) for chunk in chunks]
        segments = labelled_runs(solution["solution"], tagged)
        question = solution["prompt"].partition("Problem:")[2].rpartition("Solution:")[0].strip()
        generator, outcome, _ = folder.split("/")
        yield GoldTrace(
            Trace(folder, solution["solution"][: segments[-1].end], question),
            {"": segments},
            {"generator": generator, "domain": "math", "solution": outcome.partition("_")[0]},
        )
