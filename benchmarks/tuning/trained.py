"""Rebuilds the weights that the trained segmenters ship with.

python -m benchmarks.tuning.trained [NAME ...]    # rewrites trained/shipped; all six by default
"""

import argparse
import logging
from dataclasses import replace

from rtseg_bench import Benchmark, GoldTrace, OutputCache, load_benchmark
from rtseg_bench.evaluation.train import train
from rtseg_bench.running.setup import Setup
from rtseg_segmenters.trained.plugin import rtseg_segmenters

GOLD = {
    "rf": ("starter-rf", "human-rf", "varied-rf", "science-rf"),
    "ta": ("starter-ta", "human-ta", "varied-ta", "r1-ta"),
    "episodes": ("human-episodes",),
}
SAMPLED_CHARACTERS = 8000


def training_gold(name: str) -> list[Benchmark]:
    """All of r1-ta would weaken the labels elsewhere, and all of science-rf takes a probe long."""
    family, _, schema = name.partition("-")
    sampled = {"r1-ta", "science-rf"} if family == "probe" else {"r1-ta"}
    benchmarks = map(load_benchmark, GOLD[schema])
    return [one_trace_a_question(each) if each.name in sampled else each for each in benchmarks]


def one_trace_a_question(benchmark: Benchmark) -> Benchmark:
    """The longest within the limit, or else the shortest."""

    def preference(gold: GoldTrace) -> tuple[int, str]:
        length = len(gold.trace.text)
        return length if length <= SAMPLED_CHARACTERS else -length, gold.trace.id

    chosen = {gold.trace.question: gold for gold in sorted(benchmark.traces, key=preference)}
    return replace(benchmark, all_traces=list(chosen.values()))


def main() -> None:
    folders = {spec.name: spec.weights for spec in rtseg_segmenters() if spec.weights}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(folders))
    names = parser.parse_args().names or folders
    if unknown := set(names) - set(folders):
        parser.error(f"unknown segmenter {min(unknown)!r}")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rtseg_bench").setLevel(logging.INFO)
    cache = OutputCache.on_disk()
    for name in names:
        train(Setup(name), training_gold(name), folders[name], cache, overwrite=True)


if __name__ == "__main__":
    main()
