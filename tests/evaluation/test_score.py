from pathlib import Path

import pytest

TEXT = "Plan it. Do it."


def record(first, second, key="a", **fields):
    segments = [{"start": 0, "end": 9, "label": first}, {"start": 9, "end": 15, "label": second}]
    return {"id": key, "segments": segments} | fields


@pytest.fixture
def score(cli, jsonl):
    def run(*predictions, flags=(), labels=("Planning", "Fact")):
        jsonl("gold.jsonl", *(record(*labels, key, text=TEXT) for key in "ab"))
        jsonl("mine.jsonl", *predictions)
        return cli("score", "--predictions", "mine.jsonl", "-b", "gold.jsonl", "--json", *flags)

    return run


@pytest.mark.parametrize(
    ("first", "second", "schema", "accuracy"),
    [
        ("planning", "FACT", None, 1),
        ("Planning", "Fact", "generic", 1),
        ("Planning", None, None, 7 / 12),
        ("Planning", "UNK", "rf", 7 / 12),
        ("UNK", "UNK", None, None),
        (None, None, "rf", None),
        ("Self Checking", "Self Checking", "ta", None),
        ("Planning", "Musing", None, None),
    ],
)
def test_which_labels_are_scored(score, first, second, schema, accuracy):
    [row] = score(*(record(first, second, key, schema=schema) for key in "ab")).json
    assert row["metrics"]["boundary_f1"] == 1
    assert row["metrics"]["label_accuracy"] == pytest.approx(accuracy)


def test_a_schema_of_ones_own(score):
    [row] = score(*(record("do", "do", key) for key in "ab"), labels=("Think", "Do")).json
    assert row["metrics"]["label_accuracy"] == pytest.approx(5 / 12)


def test_a_missing_prediction_is_one_unlabelled_segment(score):
    finished = score(record("Planning", "Fact"))
    [row] = finished.json
    assert (finished.code, row["traces"], row["failed"]) == (1, 2, 1)
    assert row["metrics"]["boundary_f1"] == row["metrics"]["label_accuracy"] == 0.5


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (record(None, None, "c"), "not in the benchmark"),
        (record(None, None, "a"), "repeated"),
        (
            record(None, None, "b", text="Plan it, do it."),
            "differs from the gold's, first at offset 7",
        ),
        (record("Musing", None, "b", schema="rf"), "not in the rf schema"),
        ({"id": "b", "segments": [{"start": 0, "end": 16}]}, "outside"),
    ],
)
def test_bad_predictions(score, second, cause):
    finished = score(record(None, None), second)
    assert (finished.code, finished.out) == (2, "")
    assert "mine.jsonl, line 2: " in finished.err
    assert cause in finished.err


def test_a_limit_ignores_the_other_predictions(score):
    [row] = score(record(None, None), record(None, None, "b"), flags=["--limit", 1]).json
    assert (row["traces"], row["failed"]) == (1, 0)


@pytest.mark.parametrize(
    ("flags", "exposure"),
    [
        ([], "unstated"),
        (["--tuned-on", "nothing"], "unseen"),
        (["--tuned-on", "starter", "--tuned-on", "other"], "unseen"),
        (["--tuned-on", "gold.jsonl"], "tuned"),
        (["--cross-validated-on", "gold.jsonl"], "out-of-fold"),
    ],
)
def test_the_statement_of_tuning(score, flags, exposure):
    assert score(record(None, None), flags=flags).json[0]["exposure"] == exposure


def test_a_misspelt_statement_is_refused(score):
    finished = score(record(None, None), flags=["--tuned-on", "human_rf"])
    assert finished.code == 2
    assert "did you mean 'human-rf'" in finished.err


def test_label_tables(cli, jsonl):
    jsonl("gold.jsonl", record("Planning", "Fact", text=TEXT))
    jsonl("mine.jsonl", record("Fact", "Fact"))
    out = cli("score", "--predictions", "mine.jsonl", "-b", "gold.jsonl", "--labels").out
    rows = [line.split() for line in out.splitlines()]
    assert ["Fact", "0.4167", "1.0000", "0.5882", "5", "12"] in rows
    assert ["Planning", "0", "7"] in rows


def test_fetched_gold_is_the_same_benchmark_and_a_perfect_prediction(cli):
    assert cli("fetch", "starter", "--out", "data").code == 0
    path = Path("data/starter-ta.jsonl")
    rows = cli("score", "--predictions", path, "-b", "starter-ta", "-b", path, "--json").json
    assert rows[0]["signature"] == rows[1]["signature"]
    assert rows[0]["metrics"]["boundary_f1"] == rows[0]["metrics"]["label_kappa"] == 1
    assert cli("fetch", "starter", "--out", "data").code == 2
