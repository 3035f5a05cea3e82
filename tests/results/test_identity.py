"""The store, the gate and the board agree on which results are runs of the same thing."""

import csv
import json
from contextlib import chdir
from pathlib import Path

import pytest

from rtseg_bench.results.store import load_results

CUTTER = "def cut(text, size=1):\n    return {}\n"
GOOD, BAD = "[(0, 4), (4, len(text))]", "[(0, len(text))]"


def gold(word):
    return {
        "id": "t",
        "text": f"Go. {word} is next.",
        "segments": [{"text": "Go."}, {"text": f"{word} is next."}],
    }


@pytest.fixture
def run(cli, jsonl):
    for folder in ("math", "code"):
        jsonl(f"{folder}/gold.jsonl", gold(folder))
    mine = Path("mine.py").resolve()

    def run(answer, *flags, on="math/gold.jsonl"):
        mine.write_text(CUTTER.format(answer))
        assert cli("run", "-s", f"{mine}:cut", "-b", on, *flags).code == 0

    return run


def test_a_later_run_with_other_options_hides_no_regression(cli, run):
    run(GOOD, "--out", "before")
    cli("check", "baseline.json", "before", "--update")
    run(BAD)
    run(GOOD, "--set", "size=2")
    assert cli("check", "baseline.json", "results").code == 1


def test_an_ambiguous_match_is_an_error(cli, run):
    run(GOOD, "--out", "before")
    run(BAD, "--set", "size=2")
    run(GOOD, "--set", "size=3")
    for sides in (["before", "results"], ["results", "before"]):
        done = cli("check", *sides)
        assert (done.code, "size=2" in done.err, "size=3" in done.err) == (2, True, True)


@pytest.mark.parametrize("from_inside", [False, True])
def test_gold_files_of_one_name_stay_apart(cli, run, from_inside):
    def both(first, out):
        for folder, answer in (("math", first), ("code", GOOD)):
            out = Path(out).resolve()
            with chdir(folder if from_inside else "."):
                run(
                    answer,
                    "--out",
                    out,
                    "--overwrite",
                    on="gold.jsonl" if from_inside else f"{folder}/gold.jsonl",
                )

    both(GOOD, "before")
    cli("check", "baseline.json", "before", "--update")
    assert len(json.loads(Path("baseline.json").read_text())["results"]) == 2
    both(GOOD, "after")
    assert cli("check", "baseline.json", "after").code == 0
    both(BAD, "after")
    assert cli("check", "baseline.json", "after").code == 1


def test_a_run_on_edited_gold_replaces_the_one_before(cli, run, jsonl):
    run(GOOD)
    cli("check", "baseline.json", "results", "--update")
    jsonl("math/gold.jsonl", gold("edited"))
    run(GOOD)
    assert len(load_results(["results"])) == 1
    assert cli("check", "baseline.json", "results").code == 3


def test_overwrite_replaces_only_a_run_of_the_same_thing(cli, run):
    for flags in ([], ["--tolerance", 0], ["--tolerance", 0], []):
        run(GOOD, "--overwrite", *flags)
    assert sorted(result.tolerance for result in load_results(["results"])) == [0, 3]
    assert len(list(Path("results").rglob("*.json"))) == 2


def test_prediction_files_of_one_name_both_count(cli, run, jsonl):
    def score(folder, segments):
        jsonl(f"{folder}/pred.jsonl", {"id": "t", "segments": segments})
        cli(
            "score",
            "--predictions",
            f"{folder}/pred.jsonl",
            "-b",
            "math/gold.jsonl",
            "--out",
            "results",
            "--overwrite",
        )

    for folder in "ab":
        score(folder, gold("math")["segments"])
    assert [result.title for result in load_results(["results"])] == [
        "pred (a/pred.jsonl)",
        "pred (b/pred.jsonl)",
    ]
    cli("check", "baseline.json", "results", "--update")
    score("a", [{"text": "Go."}])
    score("b", gold("math")["segments"])
    done = cli("check", "baseline.json", "results")
    assert (done.code, "a/pred.jsonl" in done.out, "b/pred.jsonl" in done.out) == (1, True, False)


@pytest.mark.parametrize(
    ("flags", "title"),
    [([], "sentence (sentence.jsonl)"), (["--name", "sentence"], "sentence (predictions)")],
)
def test_predictions_never_replace_a_published_row(cli, flags, title):
    cli("fetch", "starter-rf", "--out", "sentence.jsonl")
    cli("score", "--predictions", "sentence.jsonl", "-b", "starter-rf", "--out", "results", *flags)
    cli("leaderboard", "published:sentence", "results", "--out", "board", "--no-viewer")
    with Path("board/leaderboard.csv").open(encoding="utf-8") as file:
        rows = {
            r["segmenter"]: float(r["boundary_f1"])
            for r in csv.DictReader(file)
            if r["benchmark"] == "starter-rf"
        }
    assert rows.keys() == {"sentence", title} and rows["sentence"] < rows[title] == 1


@pytest.mark.parametrize("forged", ["result", "values", "baseline", "dropped"])
def test_metrics_that_contradict_their_traces_are_refused(cli, run, forged):
    run(GOOD, "--out", "before")
    cli("check", "baseline.json", "before", "--update")
    run(BAD)
    [path] = Path("results").rglob("*.json")
    result, baseline = json.loads(path.read_text()), json.loads(Path("baseline.json").read_text())
    if forged == "baseline":
        baseline["results"][0]["metrics"]["boundary_f1"] = 0
    elif forged == "dropped":
        del baseline["results"][0]["metrics"]["boundary_f1"]
    else:
        result["metrics"]["boundary_f1"] = 1
        result["traces"][0]["values"]["boundary_f1"] = int(forged == "values")
    path.write_text(json.dumps(result))
    Path("baseline.json").write_text(json.dumps(baseline))
    done = cli("check", "baseline.json", "results")
    assert (done.code, "but its traces give" in done.err) == (2, True)
