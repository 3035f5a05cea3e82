"""Fusion of members with given answers, against its rules written out plainly."""

import shlex
from collections import Counter
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtseg_bench import (
    GENERIC,
    RF,
    TA,
    InputError,
    Runner,
    Trace,
    assert_conforms,
    boundaries,
    function_segmenter,
)
from rtseg_bench.metrics.matching import match_boundaries
from rtseg_bench.results.store import load_results

TEXT = "x" * 100
RULES = ["union", "intersection", "vote", "graph"]
TENS = st.sets(st.sampled_from(range(10, 80, 10))).map(sorted)


def member(cuts, labels=None, name="given", **details):
    def cut(text):
        spans = list(pairwise([0, *cuts, len(text)]))
        return (spans, labels) if labels else spans

    return function_segmenter(name, cut, **details)


def fused(members, text=TEXT, **options):
    [prediction] = Runner("fusion", {"members": members} | options).predict([Trace("t", text)])
    assert prediction.error is None
    return prediction.segments


def cuts(proposals, text=TEXT, **options):
    return boundaries(text, fused([member(each) for each in proposals], text, **options))


def labels(members, **options):
    return [segment.label for segment in fused(members, **options)]


@pytest.mark.parametrize("rule", RULES)
def test_it_conforms(rule):
    assert_conforms("fusion", {"rule": rule, "members": "lexical-rf, paragraph, punctuation"})


@given(st.lists(TENS, min_size=1, max_size=5))
def test_the_counting_rules(proposals):
    votes, count = Counter(cut for each in proposals for cut in each), len(proposals)
    assert cuts(proposals, rule="union") == sorted(votes)
    assert cuts(proposals, rule="intersection") == sorted(c for c in votes if votes[c] == count)
    assert cuts(proposals, rule="vote") == sorted(c for c in votes if votes[c] > count / 2)
    assert cuts(proposals, rule="vote", threshold=1) == sorted(votes)


@given(st.lists(TENS, min_size=1, max_size=5))
def test_graph_takes_the_heaviest_of_all_paths(proposals):
    edges = [set(pairwise([0, *each, len(TEXT)])) for each in proposals]

    def weight(path):
        votes = [sum(span in own for own in edges) for span in pairwise([0, *path, len(TEXT)])]
        return sum(votes) if all(votes) else 0

    paths = (path for size in range(8) for path in combinations(range(10, 80, 10), size))
    assert weight(cuts(proposals, rule="graph")) == max(map(weight, paths))


@given(st.lists(st.lists(st.integers(0, 3), min_size=9, max_size=9), min_size=2, max_size=2), TENS)
def test_two_members_agree_where_the_metrics_match_them(offsets, chosen):
    one = [10 * n + 2 * offset for n, offset in enumerate(offsets[0][::2], 1) if n % 2]
    other = [cut + offset for cut, offset in zip(chosen, offsets[1], strict=False)]
    matched = len(match_boundaries(one, other, 3))
    assert len(cuts([one, other], rule="intersection")) == matched
    assert len(cuts([one, other], rule="union")) == len(one) + len(other) - matched


@given(st.lists(st.sets(st.integers(1, 20)).map(sorted), min_size=1, max_size=4))
def test_crowded_boundaries_are_neither_lost_nor_invented(proposals):
    union, shared = (cuts(proposals, rule=rule) for rule in RULES[:2])
    for own in proposals:
        assert len(match_boundaries(own, union, 3)) == len(own)
        assert len(match_boundaries(own, shared, 3)) == len(shared)
        assert all(cuts([own, own], rule=rule) == own for rule in RULES)


@pytest.mark.parametrize("rule", RULES)
def test_white_space_and_the_tolerance_do_not_part_members(rule):
    text = 'Say "yes."' + "\n" * 9 + "Then go on."
    assert cuts([[10], [19], [21]], text, rule=rule) == [19]


def test_the_tolerance_is_an_option_and_the_score_counts_votes():
    assert cuts([[10], [12]], rule="union", tolerance=1) == [10, 12]
    segments = fused([member([10, 50]), member([12]), member([12])], rule="union")
    assert [(s.start, s.score) for s in segments] == [(0, None), (12, 3), (50, 1)]


LABELLED = [
    member([50], ["Fact", "Planning"], "one", schema=RF),
    member([52], ["Example", "Fact"], "two", schema=GENERIC),
    member([20, 30, 50], ["example", None, "fact", None], "free"),
    member([50], name="plain"),
]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("majority", ["Fact", "Planning"]),
        ("concat", ["Example+Fact+example+fact", "Fact+Planning"]),
        ("two", ["Example", "Fact"]),
        ("plain", [None, None]),
        ("none", [None, None]),
        (None, [None, None]),
    ],
)
def test_labels(rule, expected):
    members = [*LABELLED, member([50], ["Fact", None], "more")]
    assert labels(members, labels=rule, rule="intersection") == expected


def test_majority_counts_segments_and_a_named_member_counts_characters():
    members = [member([10, 20], ["A", "A", "B"], "one"), member([])]
    assert labels(members, rule="intersection") == ["A"]
    assert labels(members, rule="intersection", labels="one") == ["B"]
    assert labels([member([30], ["A", "B"]), member([])], rule="intersection") == ["B"]


def test_the_schema_holds_the_members_labels():
    def schema(*members, **options):
        return Runner("fusion", {"members": members} | options).schema

    other = member([], ["Self Checking"], "other", schema=TA)
    assert schema(*LABELLED[::-1]) == RF
    assert schema(*LABELLED, other).labels == RF.labels + TA.labels
    assert schema(*LABELLED, other, labels="other") == TA
    assert schema(*LABELLED, labels="concat") is schema(*LABELLED, labels="none") is None


def test_a_free_label_outside_the_schema_is_counted_and_has_no_vote():
    runner = Runner("fusion", {"members": [member([], ["Odd"]), member([], ["Fact"], schema=RF)]})
    [batch] = runner.stream([Trace("t", TEXT)])
    assert batch.predictions[0].segments[0].label == "Fact"
    assert batch.usage.counts == {"labels outside the schema": 1}


def test_a_member_that_fails_costs_only_that_trace():
    seen = []

    def fussy(text):
        seen.append(text)
        return [(0, len(text) // len(text.strip("!")) * len(text))]

    runner = Runner("fusion", {"members": ["paragraph", function_segmenter("fussy", fussy)]})
    good, bad = runner.predict([Trace("a", "Fine."), Trace("b", "!")])
    assert (good.error, "the member fussy failed" in bad.error) == (None, True)
    assert seen == ["Fine.", "!"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"members": []}, "at least 1"),
        ({"members": "[paragraph]"}, "not a JSON list"),
        ({"members": [{"name": "random", "rate": 1}]}, "rate"),
        ({"members": ["paragrap"]}, "paragraph"),
        ({"labels": "lexical-rf"}, "labels must be one of"),
        ({"threshold": 4}, "3 members cannot give 4 votes"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        Runner("fusion", options).predict([Trace("t", TEXT)])


def test_it_inherits_training_and_development(cli):
    members = ["--set", "members=lexical-rf,sentence", "--tuned-on", "nothing"]
    cli("run", "-s", "fusion", "-b", "starter-rf", *members)
    [result] = load_results(["results"])
    assert (result.exposure, "r1-ta" in result.segmenter.developed_on) == ("out-of-fold", True)


def test_a_sweep_searches_members_and_rule_and_its_command_repeats_it(cli):
    pool = '["punctuation", "whole", {"name": "random", "options": {"rate": 0}}]'
    arguments = ["-s", "fusion", "-b", "starter-rf", "--subsets", f"members={pool}"]
    [row] = cli("sweep", *arguments, "--name", "fusion-rules", "--json").json
    [best] = cli("run", "-s", "punctuation", "-b", "starter-rf", "--out", "plain", "--json").json
    [result] = load_results(["results"])
    assert (result.title, row["exposure"]) == ("fusion-rules", "out-of-fold")
    assert (len(result.sweep.trials), row["metrics"]) == (16, best["metrics"])
    assert result.segmenter.developed_on == []  # No setting ran the default members.
    assert cli(*shlex.split(result.command)[1:], "--json").json == [row]


def test_a_sweep_takes_the_schema_of_the_members_that_it_chose(cli):
    grid = ["--grid", 'members=[["lexical-rf", "whole"]]', "--grid", "rule=union"]
    [row] = cli("sweep", "-s", "fusion", "-b", "starter-rf", *grid, "--json").json
    [result] = load_results(["results"])
    assert (row["exposure"], result.segmenter.label_schema) == ("out-of-fold", RF)


@pytest.mark.parametrize(
    "flags", [["--subsets", "members=whole"], ["--name", " "], ["-s", "random", "--name", "both"]]
)
def test_bad_sweeps(cli, flags):
    assert cli("sweep", "-s", "fusion", *flags).code == 2
