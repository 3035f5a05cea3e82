"""A stray label never turns the label metrics to null."""

import json
from pathlib import Path

import pytest

from rtseg_bench import InputError, load_benchmark


@pytest.fixture
def starter(cli, jsonl):
    """Writes starter-rf without its `schema`, with the first segments of line 3 relabelled."""
    cli("fetch", "starter-rf", "--out", "copy.jsonl")

    def write(name, *labels, **fields):
        records = [json.loads(line) for line in Path("copy.jsonl").read_text().splitlines()]
        for segment, label in zip(records[2]["segments"], labels, strict=False):
            segment["label"] = label
        return jsonl(name, *(record | {"schema": None} | fields for record in records))

    return write


def test_a_stray_predicted_label_counts_as_wrong_and_is_named(cli, starter):
    done = cli(
        "score", "--predictions", starter("p.jsonl", "Planing"), "-b", "starter-rf", "--json"
    )
    [blank] = cli(
        "score", "--predictions", starter("q.jsonl", None), "-b", "starter-rf", "--json"
    ).json
    assert 0.9 < done.json[0]["metrics"]["label_accuracy"] == blank["metrics"]["label_accuracy"] < 1
    assert "'Planing' (1)" in done.err


def test_a_slip_in_the_gold_names_label_and_line(starter):
    with pytest.raises(InputError, match=r"g\.jsonl, line 3: label 'Planing' is not in the rf"):
        load_benchmark(starter("g.jsonl", *["Planing"] * 5))
    assert load_benchmark(starter("g.jsonl", *["Aside"] * 6)).schema.name == "custom"
    assert load_benchmark(starter("g.jsonl", "Aside", schema="mine")).schema.name == "mine"


def test_a_schema_that_a_release_adds_changes_no_signature(jsonl):
    segments = [{"start": 0, "end": 4, "label": "plan"}, {"start": 4, "end": 9, "label": "Verify"}]
    gold = load_benchmark(jsonl("g.jsonl", {"id": "t", "text": "Go. Sure?", "segments": segments}))
    assert (gold.schema.name, gold.data_hash[:16]) == ("episodes", "7fc12c30f16239b4")


def test_empty_segments_are_bad_gold_and_a_failed_prediction(cli, starter):
    path = starter("empty.jsonl", segments=[])
    assert "line 1: the gold has no segment" in cli("run", "-s", "whole", "-b", path).err
    assert cli("score", "--predictions", path, "-b", "starter-rf", "--json").json[0]["failed"] == 12


def test_a_short_meta_value_that_quotes_the_question_stays_out_of_the_result(cli, jsonl):
    record = {
        "id": "t",
        "text": "Go.",
        "question": "What is my dose?",
        "segments": [{"text": "Go."}],
    }
    jsonl("g.jsonl", record | {"meta": {"prompt": "What is my dose?", "domain": "dose"}})
    cli("run", "-s", "whole", "-b", "g.jsonl")
    assert json.loads(Path("results/g/whole.json").read_text())["traces"][0]["meta"] == {
        "domain": "dose"
    }


def test_another_encoding_serves_every_command_that_reads_gold(cli, starter):
    Path("wide.jsonl").write_bytes(starter("g.jsonl").read_text().encode("utf-16"))
    assert "--encoding" in cli("run", "-s", "whole", "-b", "wide.jsonl").err
    [row] = cli("run", "-s", "whole", "-b", "wide.jsonl", "--encoding", "utf-16", "--json").json
    assert row["signature"] == load_benchmark("starter-rf").signature(3)
    assert "unchecked" not in cli("leaderboard", "results", "--out", "board").err


def test_names_match_however_unicode_spells_them(jsonl):
    records = [
        {"id": name, "text": "Go.", "schema": name, "segments": [{"text": "Go.", "label": name}]}
        for name in ("id\u00e9e", "ide\u0301e", "ｉｄéｅ")
    ]
    assert load_benchmark(jsonl("g.jsonl", *records)).schema.labels == ("id\u00e9e",)


def test_a_label_studio_task_can_name_its_schema(jsonl):
    span = {"value": {"start": 0, "end": 3, "labels": ["Fact"]}}
    task = {"data": {"text": "Go.", "label_schema": "mine"}, "annotations": [{"result": [span]}]}
    assert load_benchmark(jsonl("export.json", task)).schema.name == "mine"
