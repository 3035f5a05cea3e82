from itertools import combinations, pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers

from rtseg_bench import Runner, Segment, StepLimits, load_benchmark, segments_from_cuts

WORDS = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
WORDS.pre_tokenizer = pre_tokenizers.WhitespaceSplit()


@pytest.fixture(scope="module")
def bpe(new_tokenizer):
    return new_tokenizer()


def resized(pieces, least, most):
    """`pieces` are (text, label, score); gives (text, label) for each step."""
    text, segments = "", []
    for piece, *rest in pieces:
        segments.append(Segment(len(text), len(text := text + piece), *rest))
    steps = StepLimits(least, most, WORDS).apply(text, segments)
    assert [step.token_span[1] for step in steps] == [len(text[: s.end].split()) for s in steps]
    return [(text[step.start : step.end], step.label) for step in steps]


def test_a_short_segment_merges_across_its_weaker_cut():
    def pieces(left, right):
        return [("a a a ", "A"), ("b ", "B", left), ("c c c", "C", right)]

    assert resized(pieces(-2, 5), 2, None) == [("a a a b ", "A"), ("c c c", "C")]
    assert resized(pieces(5, -2), 2, None) == [("a a a ", "A"), ("b c c c", "C")]


def test_without_scores_a_change_of_label_and_then_a_paragraph_holds():
    assert resized([("a a ", "A"), ("b ", "B"), ("c c", "B")], 2, 9)[0] == ("a a ", "A")
    assert resized([("A a. ",), ("B.\n\n",), ("C c.",)], 2, 9)[1] == ("C c.", None)


@pytest.mark.parametrize(
    "steps",
    [
        ("One two.\n\n", "Three four. Five six. Seven eight."),
        ("One two three. ", "Four five six seven, so eight."),
        ("Take all of this, ", "so we are done now."),
        ("See ", "$a + b + c + d$"),
        ("$$a + b\n", "+ c + d + e$$"),
    ],
)
def test_a_long_segment_splits_at_the_strongest_place(steps):
    assert resized([("".join(steps), "A")], None, 7 if "See" in steps[0] else 6) == [
        (step, "A") for step in steps
    ]


@given(st.lists(st.integers(1, 9), min_size=1, max_size=4), st.integers(0, 8), st.integers(0, 3))
def test_both_limits_hold_whenever_any_cuts_can_meet_them(sizes, least, slack):
    most, total = max(least, 5) + slack, sum(sizes)
    lengths = [len(t.split()) for t, _ in resized([("w " * n,) for n in sizes], least, most)]
    assert sum(lengths) == total and max(lengths) <= most
    if any(count * least <= total <= count * most for count in range(1, total + 1)):
        assert min(lengths) >= least


@given(st.lists(st.integers(1, 6), min_size=2, max_size=7), st.randoms())
def test_merging_keeps_the_strongest_cuts_that_a_search_finds(sizes, chance):
    scores = chance.sample(range(len(sizes)), len(sizes))
    allowed = [
        cuts
        for count in range(len(sizes))
        for cuts in combinations(range(1, len(sizes)), count)
        if not cuts or all(sum(sizes[a:b]) >= 5 for a, b in pairwise([0, *cuts, len(sizes)]))
    ]
    best = max(allowed, key=lambda cuts: sorted((scores[cut] for cut in cuts), reverse=True))
    steps = resized([("w " * n, None, s) for n, s in zip(sizes, scores, strict=True)], 5, None)
    expected = [sum(sizes[a:b]) for a, b in pairwise([0, *best, len(sizes)])]
    assert [len(text.split()) for text, _ in steps] == expected


def test_a_neighbour_is_split_where_merging_alone_cannot_meet_the_limits():
    pieces = [("One two three. Four five six. ",), ("No. ",), ("A b c d e f.",)]
    assert [text for text, _ in resized(pieces, 3, 6)] == [
        "One two three. ",
        "Four five six. No. ",
        "A b c d e f.",
    ]


PIECES = ["so ", "Then. ", "\r\n\r\n", "$x + 1$", "🧮", "数学", "    ", "12345", "```\n", "a" * 40]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), st.sets(st.integers(1, 99)))
def test_any_text_is_tiled_within_the_limits(bpe, text, cuts):
    segments = segments_from_cuts(text, sorted(cut for cut in cuts if cut < len(text)))
    check(bpe, text, StepLimits(8, 24, bpe).apply(text, segments), 8, 24)


def test_wide_rf_steps_are_within_the_limits(gold_data, bpe):
    traces = [gold.trace for gold in load_benchmark("wide-rf").traces[::5]]
    limits = StepLimits(32, 256, bpe)
    for trace, found in zip(traces, Runner("paragraph").predict(traces), strict=True):
        check(bpe, trace.text, limits.apply(trace.text, found.segments), 32, 256)


def test_the_command_takes_a_tokenizer_folder(segment, jsonl, bpe, llama, traces):
    path = jsonl("in.jsonl", {"text": traces[0].text})
    [record] = segment(path, "--min-tokens", 32, "--max-tokens", 64, "--tokenizer", llama)[1]
    check(bpe, record["text"], [SimpleNamespace(**each) for each in record["segments"]], 32, 64)


def check(tokenizer, text, steps, least, most):
    ids = tokenizer.encode(text, add_special_tokens=False)
    assert "".join(text[step.start : step.end] for step in steps) == text
    for step in steps:
        own = ids[slice(*step.token_span)]
        assert tokenizer.decode(own) == text[step.start : step.end]
        assert min(least, len(ids)) <= len(own) <= most
