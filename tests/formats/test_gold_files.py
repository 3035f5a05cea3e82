import gzip
import json

import pytest

from rtseg_bench import RF, TA, InputError, Segment, load_benchmark
from rtseg_bench.datasets.benchmark import load_benchmarks

TEXT = "Plan 🧮. Do\u2028it."
SEGMENTS = [{"start": 0, "end": 8, "label": "Planning"}, {"start": 8, "end": 14, "label": "Fact"}]
RECORD = {"id": "1", "text": TEXT, "segments": SEGMENTS}
LINE = json.dumps(RECORD, ensure_ascii=False)


def spans(*pairs, label=None):
    return [{"start": start, "end": end, "label": label} for start, end in pairs]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.jsonl", f"\ufeff{LINE}".encode()),
        ("crlf.jsonl", f"\r\n{LINE}\r\n  \r\n".encode()),
        ("cr.jsonl", f"\r{LINE}\r".encode()),
        ("packed.jsonl.gz", gzip.compress(LINE.encode())),
        ("array.json", json.dumps([RECORD], indent=2).encode()),
        ("object.json", json.dumps(RECORD, indent=2).encode()),
        ("keys.jsonl", LINE.replace('"text"', '"Text"').replace('"start"', '"START"').encode()),
        ("number.jsonl", LINE.replace('"1"', "1").encode()),
        ("labels.jsonl", LINE.replace("Planning", " PLAN_ning").encode()),
        (
            "unsorted.jsonl",
            json.dumps(RECORD | {"segments": SEGMENTS[::-1], "schema": "RF"}).encode(),
        ),
        (
            "quoted.jsonl",
            json.dumps(
                RECORD
                | {
                    "segments": [
                        {"text": TEXT[s["start"] : s["end"]], "label": s["label"]} for s in SEGMENTS
                    ]
                }
            ).encode(),
        ),
    ],
)
def test_files_as_people_save_them(tmp_path, jsonl, name, content):
    (tmp_path / name).write_bytes(content)
    benchmark = load_benchmark(tmp_path / name)
    assert benchmark.traces[0].annotations == {
        "": [Segment(0, 8, "Planning"), Segment(8, 14, "Fact")]
    }
    assert benchmark.data_hash == load_benchmark(jsonl("clean.jsonl", RECORD)).data_hash


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": "0"}, "repeated"),
        ({"id": None}, "id: Input should be"),
        ({"text": " ", "segments": []}, "empty"),
        ({"text": None}, "needs `text`"),
        ({"text": "x" * 5_000_001}, "the limit is 5,000,000"),
        ({"segments": None}, "neither"),
        ({"annotations": [{"segments": []}]}, "not both"),
        ({"segments": None, "annotations": [{"annotator": "a", "segments": []}] * 2}, "twice"),
        ({"segments": spans((0, 9), (8, 14))}, "overlaps"),
        ({"segments": spans((9, 3))}, "reversed"),
        ({"segments": spans((0, 15))}, "outside"),
        ({"segments": spans((-1, 14))}, "outside"),
        ({"segments": spans((0, 1.5))}, "segments.0.end"),
        ({"segments": [{"start": 0}]}, "needs `start` and `end`"),
        ({"segments": [{"text": "Do"}, {"text": "Plan"}]}, "not in the text after"),
        ({"segments": [{"start": 0, "end": 4, "text": "Do"}]}, "not what lies at 0-4"),
        ({"segments": spans((0, 14), label="Musing")}, "'Musing' is not in the rf schema"),
        ({"schema": "ta"}, "earlier lines have rf"),
        ({"schema": "rff"}, "did you mean 'rf'"),
        ({"text": TEXT + "y " * 201}, "leaves 201 characters"),
    ],
)
def test_bad_gold_names_the_file_the_line_and_the_cause(jsonl, change, cause):
    path = jsonl("gold.jsonl", RECORD | {"id": "0", "schema": "rf"}, RECORD | change)
    with pytest.raises(InputError, match=rf"gold\.jsonl, line 2: .*{cause}"):
        load_benchmark(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no records"),
        (b"[]", "holds no records"),
        (LINE.encode("utf-16"), "not UTF-8 text.*--encoding"),
        (b"My gold\n" + LINE.encode(), "line 1: not valid JSON"),
        (LINE.encode() + b"\n[1]", "line 2: expected a JSON object"),
        (LINE.encode() + b"\n" + LINE.encode()[:12], "line 2: not valid JSON"),
    ],
)
def test_unreadable_files(tmp_path, content, cause):
    (tmp_path / "gold.jsonl").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_benchmark(tmp_path / "gold.jsonl")


def test_two_hundred_uncovered_characters_pass(jsonl):
    assert load_benchmark(jsonl("gold.jsonl", RECORD | {"text": TEXT + "y " * 200})).traces


@pytest.mark.parametrize(
    ("label", "labels"),
    [("fact", RF.labels), ("self-checking", TA.labels), ("Musing", ("Musing",)), ("UNK", None)],
)
def test_the_schema_is_inferred(jsonl, label, labels):
    schema = load_benchmark(
        jsonl("g.jsonl", RECORD | {"segments": spans((0, 14), label=label)})
    ).schema
    assert (schema and schema.labels) == labels


def test_files_with_one_name_stay_apart(jsonl):
    paths = [jsonl(f"{folder}/gold.jsonl", RECORD) for folder in ("dev", "test")]
    assert len({benchmark.name for benchmark in load_benchmarks(paths)}) == 2


def task(*annotations, field="text"):
    return {
        "id": 7,
        "data": {field: "🧮🧮 Plan.\nDo it.", "question": "Why?", "domain": "toy"},
        "annotations": [
            {
                "completed_by": who,
                "result": [
                    {
                        "type": "labels",
                        "value": {"start": s, "end": e, "text": q, "labels": [label]},
                    }
                    for s, e, q, label in regions
                ],
            }
            for who, regions in annotations
        ],
    }


CODE_POINTS = [(0, 11, "🧮🧮 Plan.\\nDo", "Planning"), (12, 15, "it.", "Fact")]
UTF_16 = [(14, 17, "it.", "Fact"), (0, 13, "🧮🧮 Plan.\nDo", "Planning")]


@pytest.mark.parametrize("field", ["text", "trace"])
def test_label_studio_export(tmp_path, field):
    annotated = task((1, CODE_POINTS), ({"id": 2}, UTF_16), (3, CODE_POINTS), field=field)
    annotated["annotations"][2]["was_cancelled"] = True
    (tmp_path / "export.json").write_text(json.dumps([task(), annotated]))
    [gold] = load_benchmark(tmp_path / "export.json").traces
    expected = [Segment(0, 11, "Planning"), Segment(12, 15, "Fact")]
    assert gold.annotations == {"1": expected, "2": expected}
    assert (gold.trace.id, gold.trace.question, gold.meta) == ("7", "Why?", {"domain": "toy"})


def test_label_studio_span_that_misquotes(tmp_path):
    (tmp_path / "export.json").write_text(json.dumps([task((1, [(3, 5, "Do", "Fact")]))]))
    with pytest.raises(InputError, match=r"export\.json, line 1, record 1: span 3-5 quotes 'Do'"):
        load_benchmark(tmp_path / "export.json")


def test_label_studio_regions_count_once_whatever_their_type(tmp_path):
    annotated = task((1, CODE_POINTS))
    regions = annotated["annotations"][0]["result"]
    regions[0]["type"] = "Labels"
    regions.append(
        {"type": "rating", "value": {"start": 12, "end": 15, "text": "it.", "rating": 4}}
    )
    regions.append({"type": "choices", "value": {"choices": ["Correct"]}})
    (tmp_path / "export.json").write_text(json.dumps([annotated]))
    [gold] = load_benchmark(tmp_path / "export.json").traces
    assert gold.annotations == {"1": [Segment(0, 11, "Planning"), Segment(12, 15, "Fact")]}


@pytest.mark.parametrize("field", ["text", "trace"])
def test_label_studio_spans_need_not_quote_their_text(tmp_path, field):
    annotated = task((1, CODE_POINTS), (2, UTF_16), field=field)
    for annotation in annotated["annotations"]:
        for region in annotation["result"]:
            del region["value"]["text"]
    (tmp_path / "export.json").write_text(json.dumps([annotated]))
    [gold] = load_benchmark(tmp_path / "export.json").traces
    expected = [Segment(0, 11, "Planning"), Segment(12, 15, "Fact")]
    assert gold.annotations == {"1": expected, "2": expected}


def test_label_studio_offsets_that_fit_either_count_are_not_guessed(tmp_path):
    (tmp_path / "export.json").write_text(json.dumps([task((1, [(0, 9, None, "Fact")]))]))
    with pytest.raises(InputError, match="could count code points or UTF-16 units"):
        load_benchmark(tmp_path / "export.json")


def test_label_studio_json_min_is_named(tmp_path):
    record = {"id": 1, "text": "Go.", "label": [{"start": 0, "end": 3, "labels": ["Fact"]}]}
    (tmp_path / "export.json").write_text(json.dumps([record]))
    with pytest.raises(InputError, match="JSON-MIN; export the project as JSON"):
        load_benchmark(tmp_path / "export.json")
