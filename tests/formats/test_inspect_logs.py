"""The two logs were written by inspect-ai 0.3.299 with its mockllm model, over two epochs."""

import gzip
import json
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
QUESTIONS = {"2": "Two?", "10": "And boxes?", "pens": "How many?"}
EXPECTED = [
    (f"{name}_epoch_{epoch}", asked, f"About {asked}: " + "Seven boxes hold 6 pens each. " * 8)
    for epoch in (1, 2)
    for name, asked in QUESTIONS.items()
]


@pytest.mark.parametrize("name", ["inspect_log.eval", "inspect_log.json.gz"])
def test_both_formats_give_the_reasoning_with_ids_and_questions(segment, name):
    done, records = segment(HERE / name)
    assert (done.code, [(r["id"], r["question"], r["text"]) for r in records]) == (0, EXPECTED)


def test_an_older_log_with_one_epoch_and_a_grader(segment):
    sample = json.loads(gzip.decompress((HERE / "inspect_log.json.gz").read_bytes()))["samples"][0]
    sample["events"].append({"output": {"role": "assistant", "content": "<think>Graded.</think>"}})
    with zipfile.ZipFile("old.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("samples/2_epoch_1.json", json.dumps(sample))
    assert [(r["id"], r["text"]) for r in segment("old.eval")[1]] == [("2", EXPECTED[0][2])]


def test_a_log_that_was_cut_short(segment):
    Path("a.eval").write_bytes((HERE / "inspect_log.eval").read_bytes()[:3000])
    done, _ = segment("a.eval")
    assert done.code == 2 and "a.eval: cannot read it as an Inspect log" in done.err
