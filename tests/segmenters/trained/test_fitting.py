from itertools import product

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from rtseg_segmenters.trained.decision import best_f1_boundaries, shift_log_odds
from rtseg_segmenters.trained.linear import Bag, Block, probabilities
from rtseg_segmenters.trained.regression import Regression, TrainingExamples
from rtseg_segmenters.trained.tuning import MARGINS, tuned_fit, tuned_margin


def own_rows(count):
    return np.arange(count)[:, None]


def test_the_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    shared, views = random.normal(size=(40, 4)).astype("f"), random.integers(40, size=(300, 2))
    keys, weights = random.integers(5, size=300), random.uniform(0.2, 2, 300)
    classes = (shared[views[:, 0], :3] + random.normal(size=(300, 3))).argmax(1)
    table = {
        "dense": Block(shared, views, "shape"),
        "sparse": Block(Bag.of(1, keys * 1000), own_rows(300), "words"),
    }
    each_trace = TrainingExamples("q", table, np.eye(3)[classes] * weights[:, None])
    found = probabilities(Regression([each_trace]).fit({"shape": 2, "words": 0.3}), table)

    scaled = 2 * (shared - shared.mean(0)) / shared.std(0) / 4**0.5
    bias = np.full((300, 1), 3)
    flat = np.hstack([scaled[views[:, 0]], scaled[views[:, 1]] / 2, 0.3 * np.eye(5)[keys], bias])
    reference = LogisticRegression(fit_intercept=False, tol=1e-8).fit(flat, classes, weights)
    assert found == pytest.approx(reference.predict_proba(flat), abs=0.02)


def test_tuning_trusts_signal_and_shrinks_noise():
    random = np.random.default_rng(0)

    def each_trace(question):
        signal, noise = (random.normal(size=(40, width)).astype("f") for width in (1, 100))
        table = {
            "signal": Block(signal, own_rows(40), "shape"),
            "noise": Block(noise, own_rows(40), "labels"),
        }
        return TrainingExamples(question, table, np.eye(2)[(signal[:, 0] > 0).astype(int)])

    prior_stds = tuned_fit([each_trace(question) for question in "abcdef"]).prior_stds
    assert prior_stds["labels"] < 1 < prior_stds["shape"]


def test_held_out_probabilities_never_saw_their_question():
    """Each question's two traces could be told apart from the others only by heart."""
    examples = []
    for question in [*range(6)] * 2:
        marks = np.tile(np.eye(6, dtype="f")[question], (20, 1))
        targets = np.tile(np.eye(2)[question % 2], (20, 1))
        examples.append(
            TrainingExamples(str(question), {"m": Block(marks, own_rows(20), "shape")}, targets)
        )
    weights, _, held_out = tuned_fit(examples)
    assert probabilities(weights, examples[0].table)[0, 0] > 0.7
    assert np.array(held_out) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_the_chosen_cuts_have_about_the_best_expected_f1(seed):
    chances = np.random.default_rng(seed).beta(0.5, 0.5 + seed, 8)
    outcomes = np.array(list(product([0, 1], repeat=8)))
    odds = np.where(outcomes, chances, 1 - chances).prod(1)
    sizes = outcomes.sum(1)[:, None] + outcomes.sum(1)
    expected = np.where(sizes, 2 * outcomes @ outcomes.T / np.maximum(sizes, 1), 1) @ odds
    [chosen] = expected[(outcomes == best_f1_boundaries(chances)).all(1)]
    assert chosen > expected.max() - 0.07


def test_leaning_shifts_the_log_odds():
    chances = np.array([0.3, 0.3, 0, 1])
    found = shift_log_odds(chances, np.array([True, False, True, False]), 0.5)
    assert found == pytest.approx(expit(logit(chances) + np.array([0.5, -0.5, 0, 0])))


def test_the_margin_is_wide_unless_it_costs():
    chances, opens = [np.array([0.99, 0.5, 0.99])] * 4, [np.array([True, False, True])] * 4
    assert tuned_margin(chances, [np.array([1, 0, 1])] * 4, opens) == MARGINS[-1]
    assert tuned_margin(chances, [np.array([1, 1, 1])] * 4, opens) == 0
