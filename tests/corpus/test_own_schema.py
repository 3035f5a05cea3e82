import csv
import json
import pickle
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rtseg_bench import InputError, Label, Runner, Trace, read_gold
from rtseg_bench.core.usage import Usage
from rtseg_bench.running.backend import BatchResult
from tests.test_docs import blocks

TEXT = "  Plan 😀 it.\r\n\r\nDo it. Then <b>check</b> it.\n"
PLUG_IN = """
from rtseg_bench import Label

def cut(text):
    if "fail" in text:
        raise ValueError("as asked")
    do, then = text.index("Do"), text.index("Then")
    first, second = (2, do, Label("plan", 0.75)), (do, then - 1, Label("a&b", 0.25))
    return [second, first, (then, len(text), "Check")]
"""


@pytest.fixture
def segment_with(cli, jsonl):
    Path("plug.py").write_text(PLUG_IN)
    jsonl(
        "in.jsonl",
        {"id": "t", "text": TEXT, "question": "Why?", "meta": {"model": "m"}, "segments": []},
    )
    return lambda *flags: cli("segment", "in.jsonl", "-s", "plug.py:cut", *flags)


def exported(tasks, correct=lambda value: value):
    """What Label Studio exports once someone has submitted each task's suggestions."""
    for number, task in enumerate(tasks, 1):
        regions = [
            each | {"value": correct(each["value"])} for each in task["predictions"][0]["result"]
        ]
        task |= {
            "id": number,
            "annotations": [{"completed_by": 1, "result": regions}],
            "predictions": [number],
        }
    Path("export.json").write_text(json.dumps(tasks))


def steps(path):
    [gold] = read_gold(path)
    [segments] = gold.annotations.values()
    return [(gold.trace.text[start:end].strip(), label) for start, end, label, _ in segments]


def test_steps_can_have_their_text_and_probability(segment_with):
    record = segment_with("--with-text", "--with-probability").json
    assert [each["probability"] for each in record["segments"]] == [0.75, 0.25, None]
    assert "".join(each["text"] for each in record["segments"]) == TEXT
    assert record["segmenter"] == "plug.py:cut"
    assert list(segment_with().json["segments"][0]) == ["start", "end", "label"]


@pytest.mark.usefixtures("segment_with")
def test_a_probability_leaves_its_label_and_survives_a_worker():
    [batch] = Runner("plug.py:cut").stream([Trace("t", TEXT)])
    [prediction] = batch.predictions
    assert {type(segment.label) for segment in prediction.segments} == {str}
    sent = json.dumps(BatchResult([prediction], Usage()).as_json())
    assert BatchResult.from_json(json.loads(sent)).predictions == [prediction]
    assert pickle.loads(pickle.dumps(Label("A", 0.5))).probability == 0.5


@pytest.mark.parametrize("probability", [-0.1, 64, float("nan")])
def test_a_probability_must_be_one(probability):
    with pytest.raises(ValueError, match="between 0 and 1"):
        Label("A", probability)


@pytest.mark.parametrize(
    "texts",
    [
        ["Plan 😀 it.\r\n\r\nDo it.", "Then", "<b>check</b> it."],
        ["Plan", "😀 it.", "Do it.", "Then <b>check</b> it."],
        ["Plan 😀 it.", "Do it. Then <b>check</b> it."],
        ["Plan 😀 it.", "Do it. Then <b>check</b> it.", ""],
    ],
    ids=["moved", "split", "joined", "emptied"],
)
def test_gold_corrected_through_the_text_reads_back(segment_with, jsonl, texts):
    record = segment_with("--with-text", "--with-probability").json
    stale = record["segments"] * 2
    record["segments"] = [old | {"text": text} for old, text in zip(stale, texts, strict=False)]
    assert [text for text, _ in steps(jsonl("gold.jsonl", record))] == [*filter(None, texts)]


def test_stale_text_never_undoes_corrected_offsets(segment_with, jsonl):
    record = segment_with("--with-text").json
    record["segments"][0]["end"] = record["segments"][1]["start"] = 7
    with pytest.raises(InputError, match="line 1: segment 1: its `text` is not what lies at 0-7"):
        read_gold(jsonl("gold.jsonl", record))


def test_accepted_suggestions_come_back_as_gold(segment_with):
    finished = segment_with("--format", "label-studio", "--out", "tasks.json")
    assert "config is in tasks.config.xml" in finished.err
    labels = [each.get("value") for each in ElementTree.parse("tasks.config.xml").iter("Label")]
    assert labels == ["Check", "a&b", "plan", "UNK"]
    tasks = json.loads(Path("tasks.json").read_text("utf-8"))
    assert tasks[0]["predictions"][0]["score"] == 0.5
    exported(tasks)
    assert steps("export.json") == [
        ("Plan 😀 it.", "plan"),
        ("Do it.", "a&b"),
        ("Then <b>check</b> it.", "Check"),
    ]
    [gold] = read_gold("export.json")
    assert (gold.trace, gold.meta["model"]) == (Trace("t", TEXT, "Why?"), "m")


def test_own_labels_keep_the_suggestions_that_fit(segment_with):
    finished = segment_with("--format", "label-studio", "--labels", "Plan, Other,")
    assert '<Label value="Other"' in finished.err
    exported(finished.json)
    assert [label for _, label in steps("export.json")] == ["Plan", None, None]


def test_a_known_schemas_definitions_are_hints(cli, jsonl):
    path = jsonl("in.jsonl", {"text": TEXT})
    finished = cli("segment", path, "-s", "lexical-ta", "--format", "label-studio")
    assert 'hint="Verifies earlier steps." value="Self Checking"' in finished.err


def test_a_failed_trace_is_a_task_without_suggestions(segment_with, jsonl):
    jsonl("in.jsonl", {"text": "I fail."})
    finished = segment_with("--format", "label-studio")
    assert (finished.code, finished.json[0]["predictions"]) == (1, [])


def test_an_edited_config_is_kept_and_misplaced_flags_are_refused(segment_with):
    Path("tasks.config.xml").write_text("mine")
    tasks = ["--format", "label-studio", "--out", "tasks.json"]
    for flags in (
        tasks,
        [*tasks, "--overwrite", "--resume"],
        ["--labels", "A"],
        [*tasks[:2], "--with-text"],
    ):
        assert segment_with(*flags).code == 2
    assert (Path("tasks.config.xml").read_text(), Path("tasks.json").exists()) == ("mine", False)


def test_the_manual_from_raw_traces_to_an_analysis(cli, jsonl):
    def generation(number, checks):
        work = " ".join(f"Then {number} + {n} = {number + n}." for n in range(3 + number % 3))
        check = " ".join(f"Wait, let me verify case {n} again." for n in range(checks + number % 2))
        return f"<think>First I will add up {number} terms. {work} {check}</think>{number}"

    models = {"brief": 1, "careful": 4}
    jsonl(
        "traces.jsonl",
        *(
            {"prompt": f"Sum {n}?", "response": generation(n, checks), "model": model}
            for n in range(40)
            for model, checks in models.items()
        ),
    )
    before, after = (block.splitlines() for block in blocks("docs/own-schema.md", "sh"))
    assert cli(*shlex.split(before[0])[1:]).code == 0
    mine = {"First": "Plan", "Then": "Work", "Wait,": "Self Checking"}
    tasks = json.loads(Path("tasks.json").read_text())
    exported(tasks, lambda value: value | {"labels": [mine.get(value["text"].split()[0], "Work")]})
    for line in after:
        finished = cli(*shlex.split(line)[1:])
        assert finished.code == 0, finished.err
    assert "on export (40 traces; out of fold" in finished.out
    with Path("analysis/tests.csv").open() as file:
        [test] = [row for row in csv.DictReader(file) if row["measure"] == "share:Self Checking"]
    assert (test["b"], test["paired"], test["questions"]) == ("careful", "1", "40")
    assert float(test["low"]) > 0.1
    assert float(test["p_holm"]) < 0.001
    assert cli("analyse", "export.json", "--out", "of-gold").code == 0
