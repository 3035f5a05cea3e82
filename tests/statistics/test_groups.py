from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from rtseg_bench.metrics.catalogue import METRICS
from rtseg_bench.statistics.bootstrap import difference_interval, interval
from rtseg_bench.statistics.groups import Group, differences

F1 = METRICS["boundary_f1"]


def group(values, questions=None):
    questions = range(len(values)) if questions is None else questions
    return Group(np.array(values, float)[:, None], np.array(questions))


def test_the_paired_interval_is_scipys_and_p_is_never_below_its_t_test():
    for seed in range(20):
        a, b = np.random.default_rng(seed).normal([[0], [0.3]], size=(2, 60))
        found, expected = differences(group(a), group(b)), stats.ttest_rel(b, a)
        assert found.paired
        assert [*found.low, *found.high] == pytest.approx(expected.confidence_interval())
        assert expected.pvalue - 1e-9 <= found.p[0] <= expected.pvalue + 0.005


def test_the_unpaired_interval_is_welchs_and_allows_for_unequal_spread():
    generator = np.random.default_rng(0)
    a, b = generator.normal(0, 1, 200), generator.normal(1, 5, 15)
    found = differences(group(a), group(b, range(200, 215)))
    expected = stats.ttest_ind(b, a, equal_var=False)
    assert (found.paired, found.questions[0]) == (False, 215)
    assert [*found.low, *found.high] == pytest.approx(expected.confidence_interval())
    assert found.p[0] == pytest.approx(expected.pvalue)


def test_p_follows_scipys_permutation_test_on_skewed_groups_of_unequal_size():
    generator = np.random.default_rng(3)
    a, b = generator.exponential(1, 30) ** 2, generator.exponential(0.7, 300) ** 2
    expected = stats.permutation_test(
        (a, b), lambda x, y, axis: x.mean(axis) - y.mean(axis), n_resamples=20_000, rng=0
    )
    found = differences(group(a), group(b, range(30, 330))).p[0]
    assert found == pytest.approx(
        max(expected.pvalue, stats.ttest_ind(a, b, equal_var=False).pvalue), rel=0.25
    )


def test_p_has_the_moments_of_every_way_to_deal_each_questions_traces():
    values, in_b = [[1, 0, 2, 9], [0, 1, 0, 8, 10], [0, 8.5]], [1, 2, 1]

    def gaps(own, size):
        for chosen in combinations(own, size):
            yield np.mean(chosen) - (sum(own) - sum(chosen)) / (len(own) - size)

    sums = np.sum(list(product(*map(gaps, values, in_b))), axis=1)
    a = group([1, 0, 2, 0, 1, 0, 0], [0, 0, 0, 1, 1, 1, 2])
    b = group([9, 8, 10, 8.5], [0, 1, 1, 2])
    expected = 2 * stats.pearson3.sf(sums[-1] / sums.std(), stats.skew(sums))
    assert differences(a, b).p[0] == pytest.approx(expected)


def test_a_rare_label_that_the_small_group_happens_to_lack_is_no_finding():
    questions = np.arange(60).repeat(7)
    many = (np.arange(len(questions)) % 23 == 0).astype(float)
    means = many.reshape(60, 7).mean(1)
    assert stats.ttest_rel(means, np.zeros(60)).pvalue < 1e-4
    assert differences(group(many, questions), group(np.zeros(60))).p[0] > 0.05


def test_copies_of_a_trace_are_no_more_evidence():
    a, b = np.random.default_rng(0).normal([[0], [0.3]], size=(2, 30))
    questions = np.arange(30).repeat(20)
    copied = differences(group(a.repeat(20), questions), group(b.repeat(20), questions))
    assert copied.p[0] == pytest.approx(stats.ttest_rel(a, b).pvalue)


def test_pairing_takes_out_what_the_question_explains():
    difficulty = np.arange(40.0)
    right, wrong = group(difficulty[:30]), group(difficulty[10:], range(10, 40))
    found = differences(right, wrong)
    assert (found.paired, found.questions[0], found.difference[0]) == (True, 20, 0)
    assert not differences(right, group(difficulty[10:], range(20, 50))).paired


@pytest.mark.parametrize("shift", [0, 50], ids=["paired", "unpaired"])
def test_no_test_without_variation_or_questions(shift):
    others = range(shift, shift + 30)
    assert np.isnan(differences(group([0.1 + 0.2] * 30), group([0.3] * 30, others)).p[0])
    assert np.isnan(differences(group([1, *[np.nan] * 29]), group(range(30), others)).p[0])
    assert np.isnan(differences(group([np.nan] * 30), group(range(30), others)).p[0])
    assert differences(group([0] * 30), group([1] * 30, others)).p[0] < 1e-6


def test_a_groups_interval_is_that_of_a_metric_and_skips_undefined_values():
    generator = np.random.default_rng(0)
    values, questions = generator.beta(2, 5, 200), generator.integers(50, size=200)
    values[::9] = np.nan
    [(mean, ends)] = group(values, questions).estimates((0, 1))
    defined = ~np.isnan(values)
    tallies = [np.bincount(questions[defined], each) for each in (values[defined], None)]
    assert mean == pytest.approx(np.nanmean(values))
    assert ends == pytest.approx(interval(F1, np.column_stack(tallies)), abs=0.002)
    assert group([0.5, 0.7], [1, 1]).estimates((0, 1)) == [(pytest.approx(0.6), None)]


@pytest.mark.parametrize(("questions", "each"), [(20, 5), (300, 1)])
def test_a_groups_intervals_cover_the_mean_of_clustered_values(questions, each):
    generator = np.random.default_rng(0)
    values = generator.beta(2, 8, (questions, 1000)).repeat(each, axis=0)
    values = (values + generator.beta(2, 8, values.shape)) / 2
    estimates = Group(values, np.arange(questions).repeat(each)).estimates((0, 1))
    assert 0.93 <= np.mean([low <= 0.2 <= high for _, (low, high) in estimates]) <= 0.97


def test_the_interval_on_a_difference_is_paired_and_covers():
    generator, covered = np.random.default_rng(0), 0
    for _ in range(300):
        a = generator.beta(5, 2, 31)
        b = a - generator.exponential(0.02, 31)
        low, high = difference_interval(F1, *(np.column_stack([x, np.ones(31)]) for x in (a, b)))
        assert high - low < 3 * np.ptp(stats.ttest_rel(b, a).confidence_interval())
        covered += low <= -0.02 <= high
    assert 0.92 <= covered / 300 <= 0.98
