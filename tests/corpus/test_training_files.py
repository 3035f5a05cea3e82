"""What `segment` writes for those who train on steps."""

import json

import pytest

PLUG_IN = """
from rtseg_bench import Label
from rtseg_segmenters.units import sentences

def cut(text):
    return [(*span, Label(f"L{n}", 1 / (n + 1))) for n, span in enumerate(sentences(text))]
"""


@pytest.fixture
def tokenizer_file(new_tokenizer, tmp_path):
    new_tokenizer().backend_tokenizer.save(str(tmp_path / "tokenizer.json"))
    return tmp_path / "tokenizer.json"


@pytest.fixture
def labelled(cli, jsonl, tmp_path):
    (tmp_path / "f.py").write_text(PLUG_IN)

    def run(record, *arguments):
        done = cli("segment", jsonl("in.jsonl", record), "-s", "f.py:cut", *arguments)
        assert done.code == 0, done.err
        return [json.loads(line) for line in done.out.splitlines()]

    return run


@pytest.mark.parametrize(
    ("completion", "starts"),
    [
        ("Go. Stop.", [0]),
        ("<think>\n Go. Stop.\n</think>Go.", [9]),
        ("\nGo. Stop.</think>Done.", [1]),
        ("Go. Stop.\n<think>Go. Stop.</think>No.\n<think>Go. Stop.", [17, 45]),
        ("analysisGo. Stop.assistantfinalDone.", [8]),
    ],
)
def test_offsets_count_the_original_completion(labelled, completion, starts):
    records = labelled({"completion": completion}, "--format", "steps", "--with-labels")
    assert [record["step_offsets"][0][0] for record in records] == starts
    for record in records:
        steps = [completion[start:end] for start, end in record["step_offsets"]]
        assert steps == record["completions"] == ["Go. ", "Stop."]
        assert record["step_labels"] == ["L0", "L1"] and "labels" not in record


def test_a_tokenizer_alone_moves_boundaries_and_keeps_the_rest(
    labelled, tokenizer_file, new_tokenizer
):
    given = ({"text": "It is 4. So stop."}, "--tokenizer", tokenizer_file)
    [record] = labelled(*given, "--with-text", "--with-probability")
    found = [(each["text"], each["label"], each["probability"]) for each in record["segments"]]
    assert found == [("It is 4.", "L0", 1), (" So stop.", "L1", 0.5)]
    first, whole = (len(new_tokenizer().encode(text)) for text in ("It is 4.", record["text"]))
    spans = [[0, first], [first, whole]]
    assert [each["token_span"] for each in record["segments"]] == spans
    assert labelled(*given, "--format", "steps", "--with-labels")[0]["step_token_spans"] == spans
    [merged] = labelled(*given, "--min-tokens", 99, "--with-probability")[0]["segments"]
    assert merged["probability"] is None


def test_with_labels_is_for_steps(segment, jsonl):
    assert segment(jsonl("in.jsonl", {"text": "Go."}), "--with-labels")[0].code == 2
