"""`flatness`, `separator` and `confidence`, against their descriptions written out plainly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore

from rtseg_bench import Runner, assert_conforms
from rtseg_segmenters.models.causal.reader import SeparatorGaps, Signals

NAMES = ["flatness", "separator", "confidence"]
QUANTILES = st.sampled_from([0, 2, 33, 90, 100])
PIECES = st.lists(st.sampled_from(["ab", " c", ".", ",", ":", "\n\n", " ", "\t"]), min_size=2)


def build(name, llama, **options):
    return Runner(name, {"model_name": llama} | options).segmenter


def case(tokens):
    values = np.random.default_rng(len(tokens)).random(len(tokens))
    return "".join(tokens), np.cumsum([len(token) for token in tokens]), values


def cuts(segments):
    return {segment.start: segment.score for segment in segments[1:]}


def before_tokens(tokens, scores):
    text, found = "".join(tokens), {}
    for index, score in scores.items():
        rest = "".join(tokens[index:]).lstrip()
        if rest and text[: -len(rest)].strip():
            place = len(text) - len(rest)
            found[place] = max(score, found.get(place, score))
    return found


@pytest.mark.parametrize("name", NAMES)
def test_they_conform(llama, name):
    assert_conforms(name, {"model_name": llama})


@given(st.lists(st.sampled_from(["ab ", "a. "]), min_size=1), st.integers(1, 5), QUANTILES)
def test_flatness(llama, tokens, window, quantile):
    text, ends, values = case(tokens := tokens * 3)
    shifts = {
        3 * i: (values[i : i + window].mean() - values[i - window : i].mean())
        / np.sqrt(values[i - window : i].var() + 1e-6)
        for i in range(window, len(tokens) - window + 1)
        if tokens[i - 1] == "a. "
    }
    z = zscore(list(shifts.values())) if len(shifts) > 1 else []
    pairs = zip(shifts, z, strict=False)
    expected = {place: -value for place, value in pairs if value < np.percentile(z, quantile)}
    segmenter = build("flatness", llama, window=window, quantile=quantile)
    found = cuts(segmenter.cut(text, Signals(ends, values, None, None)))
    assert found == pytest.approx(expected, abs=1e-5)


@given(PIECES, QUANTILES)
def test_confidence(llama, tokens, quantile):
    text, ends, surprisal = case(tokens)
    z = zscore(surprisal)
    chosen = {i: value for i, value in enumerate(z) if value > np.percentile(z, 100 - quantile)}
    segmenter = build("confidence", llama, quantile=quantile)
    found = cuts(segmenter.cut(text, Signals(ends, surprisal, None, None)))
    assert found == pytest.approx(before_tokens(tokens, chosen))


@given(PIECES, QUANTILES)
def test_separator(llama, tokens, quantile):
    text, ends, gaps = case(tokens)
    priors = [0] + [1 if t[-1] in ".!?;:\n" else 0.5 if t[-1] in ",\t" else 0 for t in tokens[:-1]]
    strengths, chosen = zscore(gaps) + 2 * np.array(priors), {}
    for index, strength in enumerate(strengths):
        if strength > np.percentile(strengths, quantile) and index - 1 not in chosen:
            chosen[index] = zscore(strengths)[index]
    found = cuts(build("separator", llama, quantile=quantile).cut(text, SeparatorGaps(ends, gaps)))
    assert found == pytest.approx(before_tokens(tokens, chosen))


def test_a_token_inside_a_character_cuts_before_that_character(llama):
    signals = Signals(np.array([2, 3, 3, 5]), np.array([1, 2, 9, 3]), None, None)
    assert list(cuts(build("confidence", llama).cut("ab√cd", signals))) == [2]


def test_defaults_are_the_methods():
    flatness, separator, confidence = (Runner(name).options for name in NAMES)
    assert (flatness.window, flatness.quantile, flatness.direction) == (15, 10, "fall")
    assert (separator.quantile, separator.prior_weight, confidence.quantile) == (90, 2, 2)
