"""Seeded 95% intervals by the studentised bootstrap."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from pydantic import BaseModel

from rtseg_bench.metrics.catalogue import Metric, all_metrics
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.statistics.questions import SEED, question_tallies

RESAMPLES = 2000
_TAILS = (0.025, 0.975)
_ROUNDING = 1e-12
_RESAMPLES_AT_ONCE = 250

Interval = tuple[float, float]
_Statistic = Callable[[np.ndarray], np.ndarray]
"""Of summed tallies, along the last axis."""


class Estimates(BaseModel, defer_build=True):
    """Every metric over a set of traces; None where it is undefined."""

    metrics: dict[str, float | None]
    intervals: dict[str, Interval | None]


def estimate(scores: Sequence[TraceScore]) -> Estimates:
    return Estimates(
        metrics={name: metric.of(scores) for name, metric in all_metrics().items()},
        intervals={
            name: interval(metric, question_tallies(metric, scores))
            for name, metric in all_metrics().items()
        },
    )


def interval(metric: Metric, tallies: np.ndarray) -> Interval | None:
    """The interval for `metric`, from a row of tallies for each question; None under two."""
    return _interval(metric.of_totals, metric.bounds, tallies)


def difference_interval(metric: Metric, a: np.ndarray, b: np.ndarray) -> Interval | None:
    """The interval for B less A. Each resample takes the same questions from both."""
    width, reach = a.shape[1], metric.bounds[1] - metric.bounds[0]
    return _interval(
        lambda both: metric.of_totals(both[..., width:]) - metric.of_totals(both[..., :width]),
        (-reach, reach),
        np.hstack([a, b]),
    )


def _interval(statistic: _Statistic, bounds: Interval, tallies: np.ndarray) -> Interval | None:
    tallies = tallies[tallies.any(axis=1)]
    if len(tallies) < 2:
        return None
    [value], [error] = _with_errors(statistic, tallies, np.ones((1, len(tallies))))
    if np.isnan(value):
        return None
    blocks = [_with_errors(statistic, tallies, draws) for draws in _draws(len(tallies))]
    values, errors = np.concatenate(blocks, axis=1)
    return _ends(value, error, values, errors, bounds)


@np.errstate(divide="ignore", invalid="ignore")
def mean_intervals(sums: np.ndarray, counts: np.ndarray, bounds: Interval) -> list[Interval | None]:
    """For many means at once: a row for each question, and a column for each mean.

    A mean's standard error has a closed form, which spares the jackknife.
    """
    draws = np.vstack([np.ones(len(sums)), *_draws(len(sums))])
    means, sizes = sums.sum(0) / counts.sum(0), draws @ counts
    centred = sums - means * counts
    shifts = draws @ centred / sizes
    squares = draws @ centred**2
    left = squares - 2 * shifts * (draws @ (centred * counts)) + shifts**2 * (draws @ counts**2)
    errors = np.sqrt(np.where(left > _ROUNDING * squares, left, 0)) / sizes
    return [
        _ends(mean, error[0], mean + shift[1:], error[1:], bounds) if questions > 1 else None
        for mean, shift, error, questions in zip(
            means, shifts.T, errors.T, np.count_nonzero(counts, axis=0), strict=True
        )
    ]


def _ends(
    value: float, error: float, values: np.ndarray, errors: np.ndarray, bounds: Interval
) -> Interval:
    """From the sample's statistic and standard error, and those of the resamples."""
    defined = ~np.isnan(values)
    values, errors = values[defined], errors[defined]
    spread = errors > _ROUNDING
    studentised = value - (values - value) * error / np.where(spread, errors, 1)
    # A resample without spread has an infinite t. It reaches as far as the furthest resample on
    # the other side: else one odd question among perfect ones would give the whole range.
    furthest = np.where(values > value, values.min(), values.max())
    ends = np.where(spread, studentised, furthest)
    low, high = np.quantile(ends, _TAILS).clip(*bounds)
    return float(min(low, value)), float(max(high, value))


@lru_cache
def _draws(questions: int) -> list[np.ndarray]:
    """How often each question is drawn in each resample, in blocks that suit the CPU's cache."""
    generator = np.random.default_rng(SEED)
    draws = generator.multinomial(questions, np.full(questions, 1 / questions), size=RESAMPLES)
    return np.split(draws.astype(float), RESAMPLES // _RESAMPLES_AT_ONCE)


def _with_errors(statistic: _Statistic, tallies: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The statistic of each resample, and its jackknife standard error."""
    count = len(tallies)
    totals = draws @ tallies
    values = statistic(totals)
    shifts = statistic(totals[:, None] - tallies) - values[:, None]
    shifts = np.where((draws > 0) & np.isfinite(shifts), shifts, 0)
    shifts -= (draws * shifts).sum(1, keepdims=True) / count
    return np.stack([values, np.sqrt((draws * shifts**2).sum(1) * (count - 1) / count)])
