import math
from itertools import pairwise

import numpy as np
import pytest
import segeval
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk.metrics import segmentation
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from sklearn import metrics as sklearn

from rtseg_bench import GoldTrace, Segment, Trace, boundaries, segments_from_cuts
from rtseg_bench.metrics.catalogue import METRICS
from rtseg_bench.metrics.matching import match_boundaries
from rtseg_bench.metrics.overlap import segment_iou
from rtseg_bench.metrics.similarity import boundary_similarity
from rtseg_bench.metrics.trace_score import score_annotators, score_trace
from rtseg_bench.metrics.windows import pk_and_windowdiff, window_size


@st.composite
def two_segmentations(draw):
    length = draw(st.integers(2, 60))
    cuts = st.sets(st.integers(1, length - 1)).map(sorted)
    return draw(cuts), draw(cuts), length


def masses(cuts, length):
    return [end - start for start, end in pairwise([0, *cuts, length])]


def scored(text, gold, predicted, tolerance=3):
    trace = GoldTrace(Trace("t", text), {"": gold})
    return score_trace(trace, predicted, tolerance, labelled=True)


@pytest.mark.parametrize(
    ("gold", "predicted", "length", "k", "pk", "windowdiff", "b"),
    [
        ([4, 8], [5, 8], 12, 2, 1 / 5, 1 / 5, 3 / 4),
        ([6], [5, 6, 7], 12, 3, 2 / 9, 5 / 9, 1 / 3),
        ([5], [], 10, 2, 1 / 4, 1 / 4, 0),
        ([7], [5], 14, 4, 2 / 5, 2 / 5, 0),
        ([], [4], 10, 5, 4 / 5, 4 / 5, 0),
    ],
)
def test_worked_examples(gold, predicted, length, k, pk, windowdiff, b):
    text = "x" * length
    values = scored(
        text, segments_from_cuts(text, gold), segments_from_cuts(text, predicted), 1
    ).values
    assert window_size(length, len(gold) + 1) == k
    assert (values["pk"], values["windowdiff"], values["boundary_similarity"]) == pytest.approx(
        (pk, windowdiff, b)
    )


@given(two_segmentations(), st.integers(2, 20))
def test_windows_match_nltk(case, k):
    gold, predicted, length = case
    assume(length > k)
    marks = ["".join("01"[gap in side] for gap in range(1, length)) for side in (gold, predicted)]
    expected = segmentation.pk(*marks, k), segmentation.windowdiff(*marks, k)
    assert pk_and_windowdiff(gold, predicted, length, k) == pytest.approx(expected)


@given(two_segmentations(), st.integers(0, 6))
def test_similarity_matches_segeval(case, tolerance):
    gold, predicted, length = case
    assume(gold or predicted)
    expected = segeval.boundary_similarity(
        masses(predicted, length), masses(gold, length), n_t=tolerance + 1
    )
    assert boundary_similarity(gold, predicted, tolerance) == pytest.approx(float(expected))


@given(two_segmentations(), st.integers(0, 6))
def test_matching_is_maximum(case, tolerance):
    gold, predicted, _ = case
    assume(gold and predicted)
    near = csr_array(np.abs(np.subtract.outer(gold, predicted)) <= tolerance)
    expected = (maximum_bipartite_matching(near) >= 0).sum()
    assert len(match_boundaries(gold, predicted, tolerance)) == expected


@given(two_segmentations())
def test_iou_matches_sets(case):
    *sides, length = case
    gold, predicted = ([set(range(*span)) for span in pairwise([0, *s, length])] for s in sides)
    expected = np.mean([max(len(g & p) / len(g | p) for p in predicted) for g in gold])
    assert segment_iou(*sides, length) == pytest.approx(expected)


characters = st.tuples(
    st.sampled_from("xy \n"),
    st.sampled_from(["A", "B", "C", None]),
    st.sampled_from([*"ABD", None]),
)


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.lists(characters, min_size=1, max_size=20), min_size=1, max_size=3))
def test_labels_match_scikit_learn(traces):
    scores = []
    for rows in traces:
        text, *sides = zip(*rows, strict=True)
        segments = [[Segment(i, i + 1, label) for i, label in enumerate(side)] for side in sides]
        scores.append(scored("".join(text), *segments))
    pairs = [(g, str(p)) for rows in traces for c, g, p in rows if g and not c.isspace()]
    assume(pairs)
    gold, predicted = zip(*pairs, strict=True)
    kappa = sklearn.cohen_kappa_score(gold, predicted)
    assert METRICS["label_kappa"].of(scores) == (
        None if math.isnan(kappa) else pytest.approx(kappa)
    )
    assert METRICS["label_accuracy"].of(scores) == pytest.approx(
        sklearn.accuracy_score(gold, predicted)
    )
    assert METRICS["label_macro_f1"].of(scores) == pytest.approx(
        sklearn.f1_score(gold, predicted, labels=sorted(set(gold)), average="macro")
    )


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(0, 4), (4, 11)], [6]),
        ([(0, 4), (4, 5), (5, 11)], [6]),  # Two that coincide.
        ([(0, 1), (1, 11)], []),  # The first holds only white space.
        ([(0, 9), (9, 11)], []),  # The last does.
        ([(3, 4), (7, 8)], [7]),  # Gaps.
        ([], []),
    ],
)
def test_boundaries(spans, expected):
    assert boundaries("  ab  cde  ", [Segment(*span) for span in spans]) == expected


def test_no_boundaries_on_both_sides_or_one():
    text, whole = "ab cd", [Segment(0, 5)]
    both, one = scored(text, whole, whole), scored(text, whole, segments_from_cuts(text, [3]))
    for name in ("boundary_precision", "boundary_recall", "boundary_f1", "boundary_similarity"):
        assert (both.values[name], one.values[name]) == (1, 0)
    assert one.values["segment_ratio"] == 2


def test_undefined_values_stay_out_of_means():
    short = scored("ab", [Segment(0, 2)], [])
    other = scored("x" * 10, [Segment(0, 10)], segments_from_cuts("x" * 10, [4]))
    assert METRICS["pk"].of([short]) is None
    assert METRICS["pk"].of([short, other]) == pytest.approx(4 / 5)


def test_a_gap_takes_the_earlier_label_and_the_ends_take_none():
    score = scored("abcdefgh", [Segment(0, 8, "A")], [Segment(1, 2, "A"), Segment(4, 6, "B")])
    assert sorted(score.confusion, key=str) == [("A", "A", 3), ("A", "B", 2), ("A", None, 3)]


def test_annotators_kappa_is_cohens():
    first, second = "AAAABB", "ABBBBB"
    spans = [[Segment(i, i + 1, label) for i, label in enumerate(side)] for side in (first, second)]
    score = score_annotators(GoldTrace(Trace("t", "x" * 6), dict(zip("ab", spans, strict=True))), 3)
    expected = sklearn.cohen_kappa_score(list(first), list(second))
    assert METRICS["label_kappa"].of([score]) == pytest.approx(expected)


def test_labels_count_every_visible_character_of_a_long_segment():
    text = "ab \n\u2003c" * 9000
    whole = [Segment(0, len(text), "A")]
    assert scored(text, whole, whole).confusion == [("A", "A", 27_000)]
