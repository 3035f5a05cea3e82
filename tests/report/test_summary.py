"""The opening tables and their advice, for whatever results a user has."""

from dataclasses import replace

import pytest

from rtseg_bench import ModelInfo
from rtseg_bench.core.usage import Usage
from rtseg_bench.report.board import wording
from rtseg_bench.report.board.model import F1, make_board
from rtseg_bench.report.board.summary import summaries
from rtseg_bench.report.references import reference_rows
from rtseg_bench.results.board_entry import BoardEntry
from rtseg_bench.results.store import load_results


@pytest.fixture(scope="module")
def results(project):
    found = load_results([project / "results"])
    return {result.title: result for result in found if not result.benchmark.limit}


@pytest.fixture(scope="module")
def published():
    return [BoardEntry(result, published=True) for result in load_results(["published"])]


def opening(*results):
    [summary] = summaries(make_board([*map(BoardEntry, results)], F1))
    return summary


def renamed(result, name, seconds=0, **changes):
    segmenter = result.segmenter.model_copy(update={"name": name, "source": name, **changes})
    return result.model_copy(update={"segmenter": segmenter, "usage": Usage(seconds)})


def test_the_published_board_opens_with_human_gold_and_its_references(published):
    names = ("human-rf", "human-ta", "wide-rf")
    kept = [entry for entry in published if entry.result.benchmark.name in names]
    rf, ta = summaries(make_board(kept, F1))
    assert wording.schema_heading(rf.table) == "ReasoningFlow (RF) labels, on human-rf"
    assert wording.schema_heading(ta.table) == "Thought Anchors (TA) labels, on human-ta"
    assert {"Gemini 3 Pro", "second annotator"} < {row.title for row in rf.rows}
    assert len(rf.rows) <= 12
    assert all(len(wording.description(row)) > len(row.title) for row in rf.rows)


def test_a_users_poor_row_is_shown_among_the_published(published):
    entries = [
        replace(entry, published=entry.result.title != "whole")
        for entry in published
        if entry.result.benchmark.name == "starter-rf"
    ]
    [summary] = summaries(make_board(entries, F1))
    assert "whole" in [row.title for row in summary.rows]
    assert summary.advice[0].startswith("This is a smoke test")


def test_a_faster_row_that_ties_is_named_if_the_hardware_is_the_same(results):
    slow, fast = (renamed(results["exact"], *each) for each in (("a", 30), ("b", 2)))
    assert opening(slow, fast, results["whole"]).advice[0] == (
        "For boundaries, use a (F1 0.929)."
        " b (F1 0.929) is not significantly worse, and 15 times as fast."
    )
    elsewhere = fast.model_copy(update={"hardware": "another"})
    assert opening(slow, elsewhere).advice[0].endswith("b (F1 0.929) shares its rank.")


def test_advice_names_a_row_without_a_model_and_one_that_was_not_developed(results):
    heavy = renamed(results["shifted"], "heavy", model=ModelInfo("m", "r", "float32", "cpu"))
    assert opening(heavy, results["mine.py:by_share"]).advice[0] == (
        "For boundaries, use heavy§ (F1 0.929)."
        " Without a neural model, use mine.py:by_share (F1 0.733)."
        " The best that was not developed on these texts is mine.py:by_share (F1 0.733)."
    )


def test_nothing_is_recommended_without_grounds(results):
    assert opening(results["silent"]).advice == ["No row is ranked; the notes say why."]
    assert opening(results["whole"]).advice == ["For boundaries, only whole (F1 0.000) is ranked."]
    control = renamed(results["exact"], "chance", control=True)
    assert "no segmenter is significantly better" in opening(control, results["exact"]).advice[0]


def test_given_boundaries_alone_open_with_labels(results):
    summary = opening(results["mine.py:planner"])
    assert [metric.name for metric in summary.metrics] == ["label_kappa"]


def test_a_reference_that_only_labelled_stands_beside_given_boundaries(published):
    result = next(e.result for e in published if e.result.benchmark.name == "human-rf")
    given = renamed(result, "labeller", boundaries="gold")
    given.signature += "|boundaries:gold"
    assert [title for title, *_ in reference_rows(given)] == ["second annotator"]
