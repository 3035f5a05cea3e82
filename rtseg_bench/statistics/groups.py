"""Whether two groups of traces differ in the mean of a measure.

A p-value is the larger of two. The t-test on questions allows for traces that resemble each other
and for unequal spread, but a rare label in groups of unequal size fools it. The permutation test
allows for those. Its p comes from the exact variance and skewness of all permutations, so it has no
floor, which hundreds of corrected tests would run into.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse, stats

from rtseg_bench.statistics.bootstrap import Interval, mean_intervals
from rtseg_bench.statistics.paired import ALPHA
from rtseg_bench.statistics.questions import MAX_GROUPS

_ROUNDING = 1e-6


class _Moments(NamedTuple):
    """A row for each set of values, and a column for each measure."""

    size: np.ndarray
    mean: np.ndarray
    squares: np.ndarray
    cubes: np.ndarray
    """Like `squares`, summed about the mean."""

    def take(self, rows: np.ndarray) -> "_Moments":
        return _Moments(*(each[rows] for each in self))


class Group:
    """`values` has a row for each trace and a column for each measure, with NaN for undefined."""

    def __init__(self, values: np.ndarray, questions: np.ndarray) -> None:
        self.questions, index = np.unique(questions, return_inverse=True)
        self.by_question = _moments(values, index)

    @cached_property
    def over_questions(self) -> _Moments:
        return _over_rows(self.by_question.mean)

    def estimates(self, bounds: Interval) -> list[tuple[float, Interval | None]]:
        """Each measure's mean over traces, and its interval from resampling questions."""
        size, mean, _, _ = self.by_question
        dealt = _summing(np.arange(len(size)) % MAX_GROUPS)
        sums, counts = dealt @ np.nan_to_num(size * mean), dealt @ size
        with np.errstate(invalid="ignore"):
            means = (sums.sum(0) / counts.sum(0)).tolist()
        return list(zip(means, mean_intervals(sums, counts, bounds), strict=True))


class Differences(NamedTuple):
    """B less A for each measure, with every question weighing the same."""

    paired: bool
    questions: np.ndarray
    difference: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray
    """NaN where there are too few questions, or every value is the same."""


@np.errstate(divide="ignore", invalid="ignore")
def differences(a: Group, b: Group) -> Differences:
    """Paired on the shared questions, if those are at least half of the smaller group's."""
    _, in_a, in_b = np.intersect1d(a.questions, b.questions, True, return_indices=True)
    paired = len(in_a) >= max(2, min(len(a.questions), len(b.questions)) / 2)
    if paired:
        first, second = a.by_question.take(in_a), b.by_question.take(in_b)
        gaps = _over_rows(second.mean - first.mean)
        questions, difference = gaps.size[0], gaps.mean[0]
        variance, freedom = _variance_of_mean(gaps), questions - 1
    else:
        first, second = a.over_questions, b.over_questions
        questions, difference = (first.size + second.size)[0], (second.mean - first.mean)[0]
        variance = _variance_of_mean(first) + _variance_of_mean(second)
        welch = sum(_variance_of_mean(side) ** 2 / (side.size[0] - 1) for side in (first, second))
        freedom = np.where(variance > 0, variance**2 / welch, questions - 2)
    error = np.sqrt(variance)
    p = np.maximum(
        2 * stats.t.sf(np.abs(np.nan_to_num(difference / error)), freedom),
        _permutation_p(first, second),
    )
    reach = stats.t.isf(ALPHA / 2, freedom) * error
    p[np.isnan(reach)] = np.nan
    return Differences(paired, questions, difference, difference - reach, difference + reach, p)


def _permutation_p(a: _Moments, b: _Moments) -> np.ndarray:
    """Two-sided, for the sum of the rows' gaps when each row's values are dealt to A and B anew."""
    m, n, gap = a.size, b.size, b.mean - a.mean
    size = m + n
    squares = a.squares + b.squares + gap**2 * m * n / size
    cubes = a.cubes + b.cubes + gap**3 * m * n * (m - n) / size**2
    cubes += 3 * gap * (m * b.squares - n * a.squares) / size
    variance = np.nansum(squares * size / (m * n * (size - 1)), axis=0)
    third = cubes * size**2 * (m - n) / ((m * n) ** 2 * (size - 1) * np.maximum(size - 2, 1))
    spread = np.sqrt(variance)
    varies = spread > _ROUNDING * np.nan_to_num(np.abs(a.mean)).max(axis=0)
    z = np.where(varies, np.nansum(gap, axis=0) / spread, np.nan)
    # Pearson's curve ends too soon on its short side, so the normal tail is the least.
    skew = np.maximum(np.sign(z) * np.nansum(third, axis=0) / spread**3, 0)
    tail = np.maximum(stats.pearson3.sf(np.abs(z), skew), stats.norm.sf(np.abs(z)))
    return np.asarray(2 * tail)


def _variance_of_mean(moments: _Moments) -> np.ndarray:
    return np.ravel(moments.squares / (moments.size * (moments.size - 1)))


def _over_rows(values: np.ndarray) -> _Moments:
    return _moments(values, np.zeros(len(values), int))


@np.errstate(invalid="ignore")
def _moments(values: np.ndarray, index: np.ndarray) -> _Moments:
    summing, defined = _summing(index), ~np.isnan(values)
    size = summing @ defined.astype(float)
    mean = summing @ np.where(defined, values, 0) / size
    centred = np.where(defined, values - mean[index], 0)
    squares = centred * centred
    return _Moments(size, mean, summing @ squares, summing @ (squares * centred))


def _summing(index: np.ndarray) -> sparse.csc_array:
    """The matrix that adds up the rows with the same index."""
    return sparse.csc_array((np.ones(len(index)), index, np.arange(len(index) + 1)))
