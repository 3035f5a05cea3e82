"""The decision rule on given signals, against the methods' steps written out plainly."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import zscore

from rtseg_bench import Context, Segment
from rtseg_segmenters.forced_decoding.options import (
    EntropyOptions,
    SurprisalOptions,
    TopKShiftOptions,
)
from rtseg_segmenters.forced_decoding.segmenters import Entropy, Surprisal, TopKShift
from rtseg_segmenters.models.causal.reader import Signals

QUANTILES = st.sampled_from([0, 10, 33, 90, 100])
SENTENCES = st.lists(st.integers(1, 6), min_size=1, max_size=30)


def random_case(lengths):
    """Sentences of these many tokens, random signals, and each later sentence's first token."""
    words = [word for length in lengths for word in ["ab "] * (length - 1) + ["a. "]]
    values = np.random.default_rng(len(words)).random((3, len(words)))
    signals = Signals(np.arange(1, len(words) + 1) * 3, *values)
    return "".join(words), signals, np.cumsum(lengths)[:-1].tolist()


def cuts(segments):
    return {segment.start // 3: segment.score for segment in segments[1:]}


@pytest.mark.parametrize(("engine", "name"), [(Surprisal, "surprisal"), (Entropy, "entropy")])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(SENTENCES, st.integers(1, 8), QUANTILES, st.sampled_from(["fall", "rise"]))
def test_mean_shift_rule(llama, engine, name, lengths, window, quantile, direction):
    text, signals, anchors = random_case(lengths)
    values, expected = getattr(signals, name), {}
    anchors = [i for i in anchors if window <= i <= len(values) - window]
    if len(anchors) > 1:
        z = zscore([values[i : i + window].mean() - values[i - window : i].mean() for i in anchors])
        z = z if direction == "fall" else -z
        threshold = np.percentile(z, quantile)
        expected = {i: -value for i, value in zip(anchors, z, strict=True) if value < threshold}
    options = SurprisalOptions(
        model_name=llama, window=window, quantile=quantile, direction=direction
    )
    assert cuts(engine(options, Context()).cut(text, signals)) == pytest.approx(expected)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(SENTENCES, st.integers(0, 8), QUANTILES)
def test_top_k_rule(llama, lengths, window, quantile):
    text, signals, anchors = random_case(lengths)
    z = zscore(signals.shift[anchors]) if len(anchors) > 1 else []
    expected = {
        i: value
        for i, value in zip(anchors, z, strict=False)
        if value > np.percentile(z, quantile) and sum(lengths) - window > i >= window
    }
    engine = TopKShift(
        TopKShiftOptions(model_name=llama, window=window, quantile=quantile), Context()
    )
    assert cuts(engine.cut(text, signals)) == pytest.approx(expected)


def test_candidates_are_the_punctuation_baselines_and_use_the_token_that_holds_them(llama):
    tokens = [
        "Pi",
        " is",
        " 3",
        ".",
        "14",
        ".\n\n",
        "So",
        "\n",
        "we",
        " go",
        ".",
        " Then",
        ".",
        " No",
    ]
    shift = np.array([9, 9, 9, 9, 9, 9, 2, 9, 3, 9, 9, 4, 9, 1])
    signals = Signals(np.cumsum([len(token) for token in tokens]), shift, shift, shift)
    engine = TopKShift(TopKShiftOptions(model_name=llama, window=0, quantile=0), Context())
    text = "".join(tokens)
    segments = engine.cut(text, signals)
    assert [text[s.start : s.end] for s in segments] == [
        "Pi is 3.14.\n\n",
        "So\n",
        "we go. ",
        "Then. No",
    ]
    assert [s.score for s in segments[1:]] == pytest.approx(zscore([2, 3, 4, 1])[:3])


def test_a_tie_at_the_percentile_gives_its_share_of_cuts_all_along_the_trace(llama):
    text, signals, _ = random_case([1] * 101)
    tied = signals._replace(shift=np.where(np.arange(101) % 2, 0.8, signals.shift / 2))
    few, more = (
        cuts(
            TopKShift(
                TopKShiftOptions(model_name=llama, window=0, quantile=quantile), Context()
            ).cut(text, tied)
        )
        for quantile in (90, 80)
    )
    assert (len(few), len(more)) == (10, 20)
    assert set(few) < set(more) < set(range(1, 101, 2))
    assert {token // 25 for token in few} == {0, 1, 2, 3}


def test_a_flat_signal_gives_no_cut(llama):
    text, signals, _ = random_case([3] * 40)
    flat = signals._replace(surprisal=np.ones(120, np.float32))
    engine = Surprisal(SurprisalOptions(model_name=llama), Context())
    assert engine.cut(text, flat) == [Segment(0, len(text))]


def test_defaults_are_the_methods():
    defaults = [options() for options in (SurprisalOptions, EntropyOptions, TopKShiftOptions)]
    assert [(each.window, each.quantile) for each in defaults] == [(15, 10), (30, 10), (15, 90)]
    assert {each.max_kv_tokens for each in defaults} == {512}
    assert (defaults[0].direction, defaults[1].direction, defaults[2].top_k) == ("fall", "fall", 20)
