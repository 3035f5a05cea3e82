"""The rows that show what people and frontier models reach. They are never ranked."""

from collections.abc import Iterator

from rtseg_bench.metrics.catalogue import MAIN_METRIC
from rtseg_bench.plugins.registry import installed
from rtseg_bench.results.model import Result
from rtseg_bench.statistics.bootstrap import Estimates

ANNOTATORS = "annotators"


def reference_rows(result: Result) -> Iterator[tuple[str, Estimates, str]]:
    """The title, scores and note of each that was scored as `result` was."""
    if agreement := result.benchmark.agreement:
        yield ANNOTATORS, agreement, "against each other"
    for spec in installed().benchmarks.specs():
        for each in spec.references():
            # One that only labelled given spans also belongs beside results that did the same.
            labeller = result.gold_boundaries and each.metrics.get(MAIN_METRIC) is None
            if result.signature == each.signature + "|boundaries:gold" * labeller:
                yield (
                    each.name,
                    Estimates(metrics=each.metrics, intervals=each.intervals),
                    each.note,
                )
