"""The paired permutation test, and Holm's correction."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.statistics.questions import SEED

PERMUTATIONS = 2**14
ALPHA = 0.05
_ROUNDING = 1e-12


class Sample:
    """One system's question tallies, ready to be tested against any other's."""

    def __init__(self, metric: Metric, tallies: np.ndarray) -> None:
        self.metric = metric
        self.swapped = _swaps(len(tallies)) @ tallies
        self.kept = tallies.sum(0) - self.swapped

    def p_value(self, other: "Sample") -> float:
        """Two-sided: how often swapping the systems on some questions gives so large a gap."""
        ours, theirs = (
            np.abs(self.metric.of_totals(a.kept + b.swapped) - self.metric.best)
            for a, b in ((self, other), (other, self))
        )
        gaps = np.abs(ours - theirs)
        # The first row swaps nothing. Ties count, so identical systems get 1.
        return float(np.mean(~(gaps < gaps[0] - _ROUNDING)))


@lru_cache(maxsize=8)
def _swaps(questions: int) -> np.ndarray:
    """Which questions to swap: every way if there are few enough, else seeded draws."""
    if 2**questions <= PERMUTATIONS:
        return (np.arange(2**questions)[:, None] >> np.arange(questions) & 1).astype(float)
    swaps = np.random.default_rng(SEED).integers(2, size=(PERMUTATIONS, questions)).astype(float)
    swaps[0] = 0
    return swaps


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values adjusted for being several.

    >>> holm([0.04, 0.01])
    [0.04, 0.02]
    """
    adjusted, floor = [1.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = min(1.0, max(floor, p_values[index] * (len(p_values) - place)))
    return adjusted
