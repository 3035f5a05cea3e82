"""The lexical segmenters' characters a second, and the probes' time over that of `surprisal`.

python -m benchmarks.speed.trained

The cache is off and loading is left out. Each time is the best of three.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tabulate import tabulate
from threadpoolctl import threadpool_limits

from rtseg_bench import Runner, Trace, load_benchmark

ROUNDS = 3
PROBE_TRACES = 8


class Row(NamedTuple):
    measure: str
    segmenter: str
    input: str
    value: float
    target: str


def rows() -> list[Row]:
    return [*lexical_rows(), *probe_rows()]


def lexical_rows() -> list[Row]:
    found = []
    for benchmark in ("human-rf", "wide-rf"):
        traces = [gold.trace for gold in load_benchmark(benchmark).traces]
        characters = sum(len(trace.text) for trace in traces)
        for name in ("lexical-rf", "lexical-ta"):
            with threadpool_limits(1):
                speed = characters / min(_seconds(name, traces) for _ in range(ROUNDS))
            found.append(Row("characters a second, one core", name, benchmark, speed, ">= 500,000"))
    return found


def probe_rows() -> list[Row]:
    traces = [gold.trace for gold in load_benchmark("human-rf", PROBE_TRACES).traces]
    names = ("surprisal", "probe-rf", "probe-ta")
    # Taking turns spreads a busy spell over all three.
    rounds = [[_seconds(name, traces) for name in names] for _ in range(ROUNDS)]
    surprisal, *probes = map(min, zip(*rounds, strict=True))
    sample = f"{len(traces)} traces of human-rf"
    return [
        Row("time over that of surprisal", name, sample, seconds / surprisal, "<= 1.2")
        for name, seconds in zip(names[1:], probes, strict=True)
    ]


def _seconds(name: str, traces: Sequence[Trace]) -> float:
    """A new runner has an empty cache."""
    outcomes = list(Runner(name).stream(traces))
    for outcome in outcomes:
        if errors := [each.error for each in outcome.predictions if each.error]:
            raise RuntimeError(f"{name} failed: {errors[0]}")
    return sum(outcome.usage.seconds for outcome in outcomes)


if __name__ == "__main__":
    print(tabulate(rows(), "keys", "github", floatfmt=",.2f"))
