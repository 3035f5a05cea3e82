import json

from benchmarks.references import references
from rtseg_bench import load_benchmark
from rtseg_benchmarks.sources import DATA


def test_the_stored_reference_rows_follow_from_their_sources(gold_data):
    rows = references()
    assert rows == json.loads((DATA / "references.json").read_bytes())
    gemini, person = (row["metrics"] for row in rows["human-rf"])
    assert [round(gemini[name], 4) for name in ("boundary_f1", "pk", "label_kappa")] == [
        0.9006,
        0.0739,
        0.6346,
    ]
    assert (round(person["label_kappa"], 3), "boundary_f1" in person) == (0.698, False)


def test_they_show_only_beside_results_that_were_scored_alike(cli, gold_data):
    command = ("run", "-s", "whole", "-b", "human-rf")
    assert "Gemini 3 Pro" in cli(*command).out
    assert "Gemini 3 Pro" not in cli(*command, "--limit", 5).out


def test_varied_holds_only_our_own_text(gold_data):
    rf, ta = (load_benchmark(f"varied-{schema}").traces for schema in ("rf", "ta"))
    assert [gold.trace for gold in rf] == [gold.trace for gold in ta]
    stored = (DATA / "varied.jsonl").read_text("utf-8")
    written = [gold for gold in rf if gold.meta["generator"] == "model-written"]
    assert (len(rf), len(written), sum(gold.meta["unfinished"] for gold in written)) == (
        225,
        125,
        25,
    )
    assert not any(gold.trace.text[60:120] in stored for gold in rf if gold not in written)


def test_a_viewer_leaves_out_science_rf_under_any_name(cli, gold_data, tmp_path):
    cli("fetch", "science-rf", "--out", "all.jsonl")
    (tmp_path / "copy.jsonl").write_bytes((tmp_path / "all.jsonl").read_bytes().split(b"\n")[0])
    cli("run", "-s", "whole", "-b", "copy.jsonl")
    for flags in ([], ["--viewer"]):
        cli("leaderboard", "results", "--out", "board", *flags)
        assert (tmp_path / "board/viewer.html").exists() == bool(flags)
