"""--boundaries: a segmenter only labels the spans that it is given."""

import json
from pathlib import Path

import pytest

from rtseg_bench import load_benchmark, run_benchmark
from rtseg_bench.evaluation.submissions import rescored
from rtseg_bench.results.store import load_results

TEXT = "Plan it. Do it. Done."
MINE = """
from rtseg_bench import RF, Segmenter, SegmenterSpec

class ByLength(Segmenter):
    def label(self, traces, spans):
        return [["Planning" if end - start > 8 else "Fact" for start, end in own] for own in spans]

labeller = SegmenterSpec("by-length", lambda *_: ByLength(), schema=RF, tuned_on=())

def cut(text):
    return [(0, 11, "Planning"), (11, len(text), "Fact")]
"""


def annotation(name, *steps):
    return {"annotator": name, "segments": [{"text": t, "label": label} for t, label in steps]}


@pytest.fixture
def run(cli, jsonl):
    Path("mine.py").write_text(MINE)
    fine = annotation("a", ("Plan it. ", "Planning"), ("Do it. ", "Fact"), ("Done.", "Fact"))
    coarse = annotation("b", ("Plan it. Do it. ", "Planning"), ("Done.", "Fact"))
    jsonl("gold.jsonl", {"id": "t", "text": TEXT, "annotations": [fine, coarse]})
    return lambda name, *flags: cli("run", "-s", name, "-b", "gold.jsonl", "--json", *flags)


@pytest.mark.parametrize("name", ["mine.py:labeller", "mine.py:cut"])
def test_each_annotators_own_spans_are_labelled(cli, run, name):
    [row] = run(name, "--boundaries", "gold").json
    assert {name for name, value in row["metrics"].items() if value is not None} == {
        "label_accuracy",
        "label_kappa",
        "label_macro_f1",
    }
    assert (row["metrics"]["label_kappa"], row["signature"].endswith("|boundaries:gold")) == (
        1,
        True,
    )
    [result] = load_results(["results"])
    assert rescored(result, load_benchmark("gold.jsonl")) == result
    assert not result.traces[0].segments  # They would be the gold's offsets.
    assert cli("leaderboard", "results", "--out", "board", "--metric", "kappa").code == 0
    assert cli("check", "results", "results").code == 0


def test_another_segmenters_spans(cli, run):
    [plain], [labelled] = (
        run("sentence").json,
        run("mine.py:labeller", "--boundaries", "sentence").json,
    )
    assert labelled["signature"] == plain["signature"]
    assert labelled["metrics"]["boundary_f1"] == plain["metrics"]["boundary_f1"]
    assert labelled["metrics"]["label_accuracy"] == 29 / 34
    assert load_results(["results"])[-1].title == "by-length boundaries=sentence"
    assert cli("verify", "mine.py:labeller", "--boundaries", "sentence").code == 0


def test_gold_boundaries_cannot_be_compared_with_ones_own(cli, run):
    run("mine.py:cut", "--out", "own")
    run("mine.py:cut", "--out", "given", "--boundaries", "gold")
    assert cli("check", "own", "given").code == cli("compare", "own", "given").code == 3


def test_what_has_nothing_to_do_is_refused(run):
    assert "gives no labels" in run("sentence", "--boundaries", "gold").err
    assert "give --boundaries" in run("mine.py:labeller").err


@pytest.mark.parametrize("name", ["lexical-rf", "zeroshot-rf"])
def test_built_in_segmenters_label(name, tiny_bart, tmp_path):
    options = {"model_name": tiny_bart} if name.startswith("zero") else {}
    [row] = run_benchmark(
        name, "starter-rf", options=options, boundaries="gold", limit=2, out=tmp_path
    ).itertuples()
    [trace, _] = json.loads(min(tmp_path.rglob("*.json")).read_text())["traces"]
    assert len(trace["labels"][0]) == len(load_benchmark("starter-rf").traces[0].annotations[""])
    assert row.failed == 0 and all(trace["labels"][0])
    assert row.exposure == ("out-of-fold" if name == "lexical-rf" else "unseen")
