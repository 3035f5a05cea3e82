import numpy as np
import pytest
from scipy import stats

from rtseg_bench.metrics.catalogue import METRICS
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.statistics.bootstrap import interval
from rtseg_bench.statistics.paired import Sample, holm
from rtseg_bench.statistics.questions import question_tallies

F1 = METRICS["boundary_f1"]


def scores(values, questions=None):
    return [
        TraceScore(
            id=str(index),
            question=f"{questions[index] if questions else index:04}",
            characters=1,
            meta={},
            counts=[],
            values={"boundary_f1": value, "pk": value},
            confusion=None,
        )
        for index, value in enumerate(values)
    ]


def tallies(values):
    return np.column_stack([values, np.ones(len(values))])


def p_value(a, b):
    return Sample(F1, tallies(a)).p_value(Sample(F1, tallies(b)))


@pytest.mark.parametrize(("questions", "traces_each"), [(31, 1), (10, 4), (300, 1)])
def test_intervals_cover_the_mean_of_skewed_clustered_scores(questions, traces_each):
    generator, trials, covered = np.random.default_rng(1), 400, 0
    for _ in range(trials):
        values = generator.beta(9, 1, questions).repeat(traces_each)
        values = 0.9 * values + 0.1 * generator.beta(9, 1, len(values))
        sample = scores(values, [index // traces_each for index in range(len(values))])
        low, high = interval(F1, question_tallies(F1, sample))
        covered += low <= 0.9 <= high
    assert 0.92 <= covered / trials <= 0.98


def test_intervals_cover_kappa():
    generator, trials, covered = np.random.default_rng(2), 300, 0
    for _ in range(trials):
        # Two equally common labels, right 80% of the time: kappa is 0.6.
        gold = generator.integers(200, 2000, (31, 2))
        agreed = generator.binomial(gold, generator.beta(8, 2, (31, 1)))
        predicted = agreed + (gold - agreed)[:, ::-1]
        low, high = interval(METRICS["label_kappa"], np.hstack([agreed, gold, predicted]) * 1.0)
        covered += low <= 0.6 <= high
    assert covered / trials >= 0.92


def test_copies_of_a_question_do_not_narrow_the_interval():
    values = np.linspace(0.2, 0.9, 8)
    copied = scores(values.repeat(5), [index // 5 for index in range(40)])
    assert interval(F1, question_tallies(F1, copied)) == pytest.approx(
        interval(F1, tallies(values))
    )


def test_degenerate_samples():
    assert interval(F1, tallies([0.5])) is None
    assert interval(F1, tallies([1.0] * 9)) == (1, 1)
    low, high = interval(F1, tallies([1.0] * 9 + [0.9]))
    assert 0.9 < low < 0.99 < high <= 1


@pytest.mark.parametrize(("size", "slack"), [(5, 1e-12), (12, 1e-12), (31, 0.015)])
@pytest.mark.parametrize("shift", [0, 0.03, 0.1])
def test_paired_test_agrees_with_scipy(size, slack, shift):
    generator = np.random.default_rng(size)
    a = generator.uniform(0.3, 0.7, size)
    b = a + generator.normal(shift, 0.1, size)
    expected = stats.permutation_test(
        (a, b),
        lambda x, y, axis: np.mean(x - y, axis=axis),
        permutation_type="samples",
        n_resamples=50_000,
        rng=0,
    )
    assert p_value(a, b) == pytest.approx(expected.pvalue, abs=slack)


@pytest.mark.parametrize("size", [1, 7, 31])
def test_identical_systems_get_one(size):
    values = np.random.default_rng(0).random(size)
    assert p_value(values, values) == 1


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


def test_ratios_equally_far_from_one_are_tied():
    ratio = METRICS["segment_ratio"]
    under, over = (Sample(ratio, tallies([value] * 20)) for value in (0.75, 1.25))
    assert under.p_value(over) == 1
