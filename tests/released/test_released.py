"""Files that a release wrote open, whole, and give what they gave then."""

import shutil
from pathlib import Path

import pytest

from rtseg_bench.results.store import load_results


@pytest.fixture(autouse=True)
def _stored_files(cli):
    shutil.copytree(Path(__file__).with_name("format-1"), ".", dirs_exist_ok=True)


def test_the_baseline_passes_against_stored_and_fresh_results(cli):
    assert cli("check", "baseline.json", "results", "--two-sided").code == 0
    cli("run", "-s", "punctuation", "-s", "paragraph", "-b", "gold.jsonl", "--out", "fresh")
    for stored in ("baseline.json", "results"):
        assert cli("check", stored, "fresh", "--two-sided").code == 0


def test_stored_results_are_scored_again_and_replaced_by_a_fresh_run(cli):
    assert cli("leaderboard", "results", "--out", "board").code == 0
    assert "unchecked" not in Path("board/leaderboard.csv").read_text("utf-8")
    cli("run", "-s", "paragraph", "-b", "gold.jsonl", "--overwrite")
    assert len(load_results(["results"])) == len(list(Path("results").rglob("*.json"))) == 2


@pytest.mark.parametrize(
    ("name", "f1", "kappa"), [("lexical-ta", 0.719, 0.577), ("probe-ta", 0.787, 0.708)]
)
def test_stored_weights(cli, name, f1, kappa):
    [row] = cli(
        "run", "-s", name, "--set", f"weights={name}-weights", "-b", "gold.jsonl", "--json"
    ).json
    scores = row["metrics"]["boundary_f1"], row["metrics"]["label_kappa"]
    assert (scores, row["exposure"]) == (pytest.approx((f1, kappa), abs=0.02), "out-of-fold")
