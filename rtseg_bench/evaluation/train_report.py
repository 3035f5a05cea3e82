"""What `train` says about the labels: slips before it starts, and what it learned afterwards."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.schemas import KNOWN_SCHEMAS, label_key
from rtseg_bench.core.spans import label_counts
from rtseg_bench.core.traces import GoldTrace
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.metrics.labels import tallies
from rtseg_bench.results.model import Result

# One wrong letter in five.
_LIKENESS = 0.8


class LabelRow(NamedTuple):
    label: str
    segments: int
    precision: float | None
    """Over characters; None if the label was never predicted."""
    recall: float | None


def check_for_slips(benchmarks: Sequence[Benchmark]) -> None:
    """Refuses a label of the user's own that occurs once, a letter away from a commoner one."""
    traces = [
        (benchmark, gold)
        for benchmark in benchmarks
        if benchmark.schema not in KNOWN_SCHEMAS.values()
        for gold in benchmark.all_traces
    ]
    counts = _counts([gold for _, gold in traces])
    common = {label_key(label): label for label, count in counts.items() if count > 1}
    for label in (label for label, count in counts.items() if count == 1):
        key = label_key(label)
        for twin in get_close_matches(key, common, len(common) or 1, _LIKENESS):
            # "incorrect" is no slip for "correct", nor "step 11" for "step 1".
            if abs(len(twin) - len(key)) <= 1 and _letters(twin) != _letters(key):
                source, gold = next(each for each in traces if label in _counts([each[1]]))
                raise InputError(
                    f"{source.source}, trace {gold.trace.id!r}: the label {label!r} occurs only"
                    f" here, and {common[twin]!r} {counts[common[twin]]} times. Correct it, or,"
                    " if it is a label of its own, give it a second example"
                )


def label_rows(benchmarks: Sequence[Benchmark], results: Sequence[Result]) -> list[LabelRow]:
    """Each label of the gold, commonest first, pooled over the benchmarks' out-of-fold results."""
    cells = [cell for result in results for each in result.traces for cell in each.confusion or ()]
    names, [counts] = tallies([cells])
    characters = dict(zip(names, counts.T.tolist(), strict=True))
    rows = []
    for label, count in _counts([g for each in benchmarks for g in each.traces]).most_common():
        agreed, gold, predicted = characters.get(label, (0, 0, 0))
        precision, recall = (agreed / total if total else None for total in (predicted, gold))
        rows.append(LabelRow(label, count, precision, recall))
    return rows


def _counts(traces: Sequence[GoldTrace]) -> Counter[str]:
    return label_counts(own for gold in traces for own in gold.annotations.values())


def _letters(key: str) -> list[str]:
    return [character for character in key if not character.isdigit()]
