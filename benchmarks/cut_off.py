"""How the trained segmenters label part of a trace of varied-rf or varied-ta, out of fold.

python -m benchmarks.cut_off [NAME ...]

Each trace is cut at half its length; every other one at the end of the sentence there. The
fragment is what follows that sentence, without the question. A part is left out where the gold
itself has the label that is counted.
"""

import sys
from functools import cache

from tabulate import tabulate

from rtseg_bench import (
    Context,
    GoldTrace,
    OutputCache,
    Segmenter,
    Trace,
    load_benchmark,
    tiled,
)
from rtseg_bench.plugins.segmenter import imported
from rtseg_bench.running.setup import Setup
from rtseg_bench.running.weights import part_name
from rtseg_segmenters.units import sentences

NAMES = ("lexical-rf", "lexical-ta", "probe-rf", "probe-ta")
FINAL = {"Conclusion", "Final Answer Emission"}
SETUP = {"Restatement", "Problem Setup"}
FRAGMENT_CHARACTERS = 200


def row(name: str) -> list[str]:
    manifest, finals, setups = Setup(name).manifest, [], []
    assert manifest
    for number, gold in enumerate(load_benchmark(f"varied-{name.partition('-')[2]}").traces):
        trace, middle = gold.trace, len(gold.trace.text) // 2
        # A part's own text would not be routed to the weights that never saw the whole.
        segmenter = _weights_without(name, manifest.folds.of(trace))
        stop = next(end for _, end in sentences(trace.text) if end > middle)
        end = stop if number % 2 else middle
        if _label_at(gold, end - 1) not in FINAL:
            half = Trace(trace.id, trace.text[:end].rstrip(), trace.question)
            finals.append(_labels(segmenter, half)[-1] in FINAL)
        if stop < len(trace.text) and _label_at(gold, stop) not in SETUP:
            fragment = Trace(trace.id, trace.text[stop : stop + FRAGMENT_CHARACTERS])
            setups.append(_labels(segmenter, fragment)[0] in SETUP)
    shares = (
        f"{sum(each)} of {len(each)} ({sum(each) / len(each):.1%})" for each in (finals, setups)
    )
    return [name, *shares]


@cache
def _weights_without(name: str, fold: int | None) -> Segmenter:
    setup = Setup(name)
    assert setup.weights
    options = setup.options.model_copy(update={"weights": setup.weights / part_name(fold)})
    return imported(setup.spec.factory)(options, Context(OutputCache.on_disk()))


def _labels(segmenter: Segmenter, trace: Trace) -> list[str | None]:
    [segments] = segmenter.segment([trace])
    if isinstance(segments, BaseException):
        raise segments
    return [segment.label for segment in segments]


def _label_at(gold: GoldTrace, offset: int) -> str | None:
    [segments] = gold.annotations.values()
    return next(each.label for each in tiled(gold.trace.text, segments) if offset < each.end)


if __name__ == "__main__":
    headers = ["segmenter", "halves that end in a final answer", "fragments that open with a setup"]
    print(tabulate([row(name) for name in sys.argv[1:] or NAMES], headers, "github"))
