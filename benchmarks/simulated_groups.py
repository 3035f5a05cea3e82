"""How often `analyse` reports a difference between simulated groups.

    python -m benchmarks.simulated_groups

Each question has a length and a mix of labels of its own, and one label is rare. The groups are
equal, or group b has twice the odds of the label Check.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from rtseg_bench import GoldTrace, Segment, Trace
from rtseg_bench.corpus.analysis.comparison import Difference, compare_groups
from rtseg_bench.corpus.analysis.reading import SegmentedTrace
from rtseg_bench.corpus.analysis.table import Table

TRIALS = 1000
LABELS = ("Check", "Work", "Plan", "Rare")
_MIX = np.array([4, 10, 4, 0.05])


class Design(NamedTuple):
    questions: tuple[range, range]
    traces_each: tuple[int, int]
    own_mix: bool = False
    """Whether each group has its own mix on each question, so that its traces there are alike."""


DESIGNS = {
    "The same 40 questions": Design((range(40), range(40)), (1, 1)),
    "The same 40; 7 traces each against 1": Design((range(40), range(40)), (7, 1)),
    "The same 40; 4 alike traces each": Design((range(40), range(40)), (4, 4), own_mix=True),
    "60 questions against 60 others": Design((range(60), range(60, 120)), (1, 1)),
    "100 with 3 traces against 20 others": Design((range(100), range(100, 120)), (3, 1)),
    "60 against 60, with 20 shared": Design((range(60), range(40, 100)), (1, 1)),
}


def traces(design: Design, odds: float, seed: int) -> Iterator[SegmentedTrace]:
    generator = np.random.default_rng(seed)
    for question in sorted({*design.questions[0], *design.questions[1]}):
        length, mix = generator.lognormal(3, 0.5), generator.gamma(_MIX)
        for group, asked, copies in zip("ab", design.questions, design.traces_each, strict=True):
            own = (generator.gamma(_MIX) if design.own_mix else mix).copy()
            own[0] *= odds if group == "b" else 1
            for copy in range(copies * (question in asked)):
                steps = 1 + generator.poisson(length)
                edges = [0, *generator.geometric(1 / 30, steps).cumsum().tolist()]
                labels = generator.choice(LABELS, steps, p=own / own.sum()).tolist()
                trace = Trace(f"{question}-{copy}", "x" * edges[-1], f"Question {question}")
                gold = GoldTrace(trace, {"": [*map(Segment, edges, edges[1:], labels)]})
                yield SegmentedTrace("simulation", trace.id, gold, {"group": group})


def reported(design: Design, odds: float, seed: int) -> list[Difference]:
    table = Table(["group"])
    table.read(traces(design, odds, seed))
    return [test for test in compare_groups(table) if test.significant]


def false_alarms(design: Design, trials: int) -> float:
    return sum(bool(reported(design, 1, seed)) for seed in range(trials)) / trials


def power(design: Design, trials: int) -> float:
    found = (reported(design, 2, seed) for seed in range(trials))
    hits = (any(t.measure.name == "share:Check" and t.difference > 0 for t in own) for own in found)
    return sum(hits) / trials


def main() -> None:
    rows = [[name, false_alarms(d, TRIALS), power(d, TRIALS // 5)] for name, d in DESIGNS.items()]
    headers = ["Design", "Any difference between equal groups", "The planted difference"]
    print(tabulate(rows, headers, "github", floatfmt=".1%"))


if __name__ == "__main__":
    main()
