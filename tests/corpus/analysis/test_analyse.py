import csv
import json
import tracemalloc
from itertools import groupby, pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtseg_bench import Segment
from rtseg_bench.corpus.analysis.counts import LabelCounter
from rtseg_bench.corpus.analysis.reading import read_segmented
from rtseg_bench.corpus.analysis.table import Table
from rtseg_bench.statistics.paired import holm


def trace(key, *steps, question=None, **meta):
    """Each step is a label and a number of characters."""
    texts = ["x" * size + " \n" for _, size in steps]
    segments = [{"text": text, "label": step[0]} for text, step in zip(texts, steps, strict=True)]
    return {
        "id": key,
        "text": "".join(texts),
        "question": question,
        "segments": segments,
        "meta": meta,
    }


def two_models(questions=30):
    return [
        trace(
            f"{model}{n}", ("Work", 40 + n), ("Check", extra + n % 7), question=f"Q{n}", model=model
        )
        for n in range(questions)
        for model, extra in (("a", 5), ("b", 30))
    ]


def rows(name):
    with Path("out", f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def values(group):
    return {row["measure"]: float(row["value"]) for row in rows("groups") if row["group"] == group}


@pytest.fixture
def analyse(cli, jsonl):
    def run(records, *flags):
        return cli("analyse", jsonl("in.jsonl", *records), "--out", "out", "--overwrite", *flags)

    return run


def test_the_measures_worked_out_by_hand(analyse):
    first = trace("1", ("Plan", 10), ("plan", 10), ("Work", 60), ("Plan", 10), ("Check", 10))
    assert analyse([first, trace("2", ("Work", 1000))]).code == 0
    one, two = rows("traces")
    assert (one["id"], one["share:Plan"], one["steps:Plan"], one["length:Plan"]) == (
        "1",
        "0.3",
        "3.0",
        "10.0",
    )
    assert (two["share:Plan"], two["length:Plan"], two["position:Work"]) == ("0.0", "", "0.5")
    assert list(rows("groups")[0]) == ["field", "group", "measure", "value", "low", "high"]
    expected = {
        "traces": 2,
        "characters": 550,
        "steps": 3,
        "share:Work": 0.8,
        "length:Plan": 10,
        "position:Plan": 0.35,
        "transition:Plan>Work": 0.5,
        "transition:Work>Plan": 1,
        "tenth3:Work": 1,
        "tenth10:Check": 0.5,
    }
    assert {key: values("(all)")[key] for key in expected} == expected
    assert not {"transition:Plan>Plan", "transition:Check>Plan"} & values("(all)").keys()


@given(
    st.lists(
        st.tuples(st.sampled_from(["A", "B", None]), st.text("x😀 \n\xa0\u3000\u3001", min_size=1)),
        min_size=1,
    )
)
def test_counts_agree_with_a_plain_count_of_characters(steps):
    text, counter, segments = "", LabelCounter(), []
    for label, step in steps:
        segments.append(Segment(len(text), len(text := text + step), label))
    counts = counter.count(text, segments)
    marks = [counter.number(label) for label, step in steps for c in step if not c.isspace()]
    runs = list(pairwise(number for number, _ in groupby(marks)))
    for number in range(len(counter.labels)):
        places = [(at + 0.5) / len(marks) for at, mark in enumerate(marks) if mark == number]
        tenths = [mark == number for mark in marks for _ in range(10)]
        assert counts.characters[number] == len(places)
        assert counts.places[number] == pytest.approx(sum(places))
        assert counts.profile[number, 0] * len(marks) == pytest.approx(sum(tenths[: len(marks)]))
        for other in set(range(len(counter.labels))) - {number}:
            assert counts.followed_by[number, other] == runs.count((number, other))


def test_annotators_are_averaged_and_text_outside_the_segments_has_no_label(analyse):
    marked = [[{"start": 0, "end": 4, "label": "A"}], [{"start": 0, "end": 2, "label": "B"}]]
    analyse([{"id": 1, "text": "abcd", "annotations": [{"segments": own} for own in marked]}])
    [row] = rows("traces")
    assert [row[f"share:{label}"] for label in ("A", "B", "UNK")] == ["0.5", "0.25", "0.25"]
    assert row["steps"] == "1.0"


def test_a_difference_is_reported_with_one_correction_for_all_fields(analyse):
    records = [
        r | {"meta": r["meta"] | {"correct": n % 3 == 0}} for n, r in enumerate(two_models())
    ]
    finished = analyse(records, "--by", "model", "--by", "correct")
    assert "  Check: characters in a step\n    b minus a: +25.0 (" in finished.out
    assert list(rows("traces")[0])[:3] == ["id", "model", "correct"]
    tests = rows("tests")
    assert [float(t["p_holm"]) for t in tests] == holm([float(t["p"]) for t in tests])
    assert {t["field"] for t in tests if float(t["p_holm"]) < 0.05} == {"model"}
    assert all(
        float(g["low"]) <= float(g["value"]) <= float(g["high"]) for g in rows("groups") if g["low"]
    )
    as_json = analyse(records[::-1], "--by", "model", "--by", "correct", "--json").json
    assert [t["p"] for t in as_json["tests"]] == pytest.approx([float(t["p"]) for t in tests])


def test_files_are_groups_and_a_field_can_name_the_question(cli, jsonl):
    for model in "ab":
        own = [r for r in two_models() if r["meta"]["model"] == model]
        jsonl(f"{model}.jsonl", *(r | {"id": r["id"][1:], "question": None} for r in own))
    words = ["analyse", "a.jsonl", "b.jsonl", "--by", "file", "--out", "out", "--json"]
    finished = cli(*words)
    assert (finished.json["tests"][0]["paired"], "with --question" in finished.err) == (0, True)
    assert "exists already" in cli(*words).err
    test = cli(*words, "--question", "id", "--overwrite").json["tests"][0]
    assert (test["a"], test["paired"], test["questions"]) == ("a.jsonl", 1, 30)


def test_one_value_is_one_group_however_it_was_saved(analyse):
    saved = [True, "TRUE", "True ", False, None, "", 10, 2.0, "2"]
    analyse([trace(n, ("A", n + 1), kind=kind) for n, kind in enumerate(saved)], "--by", "kind")
    sizes = [(row["group"], row["value"]) for row in rows("groups") if row["measure"] == "traces"]
    assert sizes == [("2", "2"), ("10", "1"), ("false", "1"), ("true", "3"), ("(none)", "2")]
    assert all("(none)" not in (test["a"], test["b"]) for test in rows("tests"))


def test_failed_traces_are_counted_and_left_out(analyse):
    failed = {"id": "f", "text": "x", "error": "no memory", "meta": {"model": "a"}}
    finished = analyse([*two_models(), failed], "--by", "model")
    assert (finished.code, "left out: 1." in finished.err) == (1, True)
    assert (values("a")["traces"], values("a")["failed"], values("b")["failed"]) == (30, 1, 0)


GOOD = trace("1", ("Planning", 5), model="a") | {"schema": "rf"}


@pytest.mark.parametrize(
    ("others", "flag", "message"),
    [
        ([GOOD], "model", "line 2: the id '1' is repeated"),
        ([{"id": 2, "text": "Raw."}], "model", "line 2: `analyse` needs `text` and `segments`"),
        ([{"id": 2, "response": "Raw."}], "model", "line 2: `analyse` needs"),
        ([{"response": "Raw."}], "model", "line 2: `analyse` needs"),
        ([trace(2, ("Plan", 5)) | {"schema": "rf"}], "model", "line 2: label 'Plan' is not in"),
        ([trace(2, ("Plan", 5)) | {"schema": "episodes"}], "model", "line 2: the schema is"),
        ([GOOD | {"id": 2, "segments": [{"start": 0, "end": 99}]}], "model", "line 2: span 0-99"),
        ([trace(n, (f"L{n}", 5)) for n in range(2, 60)], "model", "over 40 labels"),
        ([trace(n, ("A", 5)) for n in range(2, 60)], "id", "'id' has over 24 values"),
        ([7], "model", "line 2: expected a JSON object"),
        ([], "modle", "did you mean 'model'"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(analyse, others, flag, message):
    finished = analyse([GOOD, *others], "--by", flag)
    assert (finished.code, Path("out").exists()) == (2, False)
    assert message in finished.err


def test_users_text_stays_text(analyse):
    odd = "=<b>$\\x$\x1b"
    records = [
        trace(f"@{n}", (odd, 5 + n), ("B", 5), **{"../x": odd if n % 2 else -1}) for n in range(8)
    ]
    finished = analyse(records, "--by", "../x")
    assert (finished.code, "\x1b" in finished.out) == (0, False)
    assert [(row["id"], row["../x"][:3]) for row in rows("traces")[:2]] == [
        ("'@0", "-1"),
        ("'@1", "'=<"),
    ]
    for path in [Path("out/index.html"), *Path("out/plots").iterdir()]:
        assert "<b>" not in path.read_text("utf-8")


def test_reliability_is_that_of_the_published_result_with_the_same_options(cli, analyse):
    records = [trace(n, ("Self Checking", 5)) | {"segmenter": "lexical-ta"} for n in range(2)]
    assert "finds each label on human-ta" in analyse(records).out
    [row] = rows("reliability")
    result = json.loads(
        Path(__file__)
        .parents[3]
        .joinpath("leaderboard/results/human-ta/lexical-ta.json")
        .read_text()
    )
    cells = [
        cell for own in result["traces"] for cell in own["confusion"] if cell[0] == row["label"]
    ]
    recall = sum(n for gold, given, n in cells if gold == given) / sum(n for *_, n in cells)
    assert float(row["recall"]) == pytest.approx(recall, abs=1e-6)
    assert "is not known" in analyse([records[0] | {"segmenter": "lexical-ta threshold=0.9"}]).out
    mixed = analyse([records[0], records[1] | {"segmenter": "probe-ta"}])
    assert ("is not known" in mixed.out, "segmenters differ" in mixed.err) == (True, True)


def test_memory_does_not_grow_with_the_length_of_the_traces(jsonl):
    def kept(steps):
        records = (trace(n, *[("A", 50), ("B", 50)] * steps) for n in range(200))
        path, table = jsonl("in.jsonl", *records), Table([])
        tracemalloc.start()
        table.read(read_segmented([path], "utf-8"))
        size, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    kept(1)
    assert kept(30) < 1.5 * kept(1)
