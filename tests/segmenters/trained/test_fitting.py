from itertools import product

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from rtseg_segmenters.trained import fitting
from rtseg_segmenters.trained.decision import best_f1_boundaries, shift_log_odds
from rtseg_segmenters.trained.design import Design
from rtseg_segmenters.trained.fitting import Fit, Settings, fit_and_cross_predict
from rtseg_segmenters.trained.network import Bag, Block, probabilities
from rtseg_segmenters.trained.targets import balanced


def own_rows(count):
    return np.arange(count)[:, None]


def fitted(table, targets, settings):
    return Fit(Design([table], np.zeros(len(targets), int)), targets, settings)


def test_without_a_hidden_layer_the_fit_agrees_with_scikit_learn(monkeypatch):
    monkeypatch.setattr(fitting, "_LEAST_STEPS", 1500)
    monkeypatch.setattr(fitting, "_MOST_STEPS", 1500)
    random = np.random.default_rng(0)
    shared, views = random.normal(size=(40, 4)).astype("f"), random.integers(40, size=(300, 2))
    keys, weights = random.integers(5, size=300), random.uniform(0.2, 2, 300)
    classes = (shared[views[:, 0], :3] + random.normal(size=(300, 3))).argmax(1)
    table = {
        "dense": Block(shared, views, "shape"),
        "sparse": Block(Bag.of(1, keys * 1000), own_rows(300), "words"),
    }
    settings = Settings({"shape": 2, "words": 0.3}, hidden=0, rate=0.015)
    fit = fitted(table, np.eye(3)[classes] * weights[:, None], settings)

    scaled = 2 * (shared - shared.mean(0)) / shared.std(0) / 4**0.5
    bias = np.full((300, 1), 3)
    flat = np.hstack([scaled[views[:, 0]], scaled[views[:, 1]] / 2, 0.3 * np.eye(5)[keys], bias])
    reference = LogisticRegression(fit_intercept=False, tol=1e-8).fit(flat, classes, weights)
    expected = reference.predict_proba(flat)
    assert fit.probabilities(np.arange(300)) == pytest.approx(expected, abs=0.02)
    assert abs(probabilities(fit.arrays(), table) - expected).mean() < 0.015  # They are rounded.


def test_the_hidden_layer_learns_what_no_line_separates():
    points = np.random.default_rng(0).normal(size=(1000, 2)).astype("f")
    classes = (points.prod(1) > 0).astype(int)
    table = {"points": Block(points, own_rows(1000), "shape")}
    weights = fitted(table, np.eye(2)[classes], Settings({"shape": 1}, hidden=16)).arrays()
    assert np.mean(probabilities(weights, table).argmax(1) == classes) > 0.95


def test_held_out_probabilities_never_saw_their_question():
    """The questions' examples could be told apart only by heart."""
    questions = np.arange(8).repeat(20)
    table = {"marks": Block(np.eye(8, dtype="f")[questions], own_rows(160), "shape")}
    targets, settings = np.eye(2)[questions // 4], Settings({"shape": 1}, hidden=0)
    weights, held_out = fit_and_cross_predict(
        Design([table], questions), targets, questions, settings
    )
    assert probabilities(weights, table)[0, 0] > 0.7
    assert held_out == pytest.approx(0.5, abs=0.02)


def test_a_large_source_weighs_more_than_a_small_one_but_not_in_proportion():
    sources = np.repeat([0, 1, 2], [100, 3000, 90_000])
    weights = balanced(np.ones((len(sources), 1)), sources)[:, 0]
    tiny, small, large = np.bincount(sources, weights)
    assert 1 < large / small < 3
    assert tiny / small < 0.05
    assert balanced(np.ones((7, 1)), np.zeros(7, int)) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(10))
def test_the_chosen_boundaries_have_about_the_best_expected_f1(seed):
    chances = np.random.default_rng(seed).beta(0.5, 0.5 + seed, 8)
    outcomes = np.array(list(product([0, 1], repeat=8)))
    odds = np.where(outcomes, chances, 1 - chances).prod(1)
    sizes = outcomes.sum(1)[:, None] + outcomes.sum(1)
    expected = np.where(sizes, 2 * outcomes @ outcomes.T / np.maximum(sizes, 1), 1) @ odds
    [chosen] = expected[(outcomes == best_f1_boundaries(chances)).all(1)]
    assert chosen > expected.max() - 0.07


def test_the_margin_shifts_the_log_odds():
    chances = np.array([0.3, 0.3, 0, 1])
    found = shift_log_odds(chances, np.array([True, False, True, False]), 0.5)
    assert found == pytest.approx(expit(logit(chances) + np.array([0.5, -0.5, 0, 0])))
