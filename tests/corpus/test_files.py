import csv
import gzip
import io
import json
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest
import zstandard

from rtseg_bench.corpus.reader import Corpus, ReadOptions

ROWS = [
    {"id": "007", "question": "Why; how?", "trace": 'Café, "two".\r\n\r\nThen; three.\nEnd.'},
    {"id": "b", "question": "And?", "trace": "One. " * 30_000},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def table(**dialect):
    writer = csv.writer(text := io.StringIO(newline=""), **dialect)
    writer.writerows([["ID", "Question", " Trace"], *(row.values() for row in ROWS)])
    return text.getvalue()


SAVED = {
    "plain.jsonl": LINES.encode(),
    "windows.jsonl": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "packed.jsonl.zst": b"".join(map(zstandard.compress, LINES.encode().splitlines(True))),
    "pandas.json": pd.DataFrame(ROWS).to_json().encode(),
    **{
        f"pandas-{orient}.json": pd.DataFrame(ROWS).to_json(orient=orient, indent=1).encode()
        for orient in ("index", "split", "table")
    },
    "pandas-lists.json": json.dumps(pd.DataFrame(ROWS).to_dict("list")).encode(),
    "joined.jsonl": b"".join(line.encode("utf-8-sig") for line in LINES.splitlines(True)),
    "joined.csv": b"".join(
        pd.DataFrame([row]).to_csv(index=False, quoting=1).encode("utf-8-sig") for row in ROWS
    ),
    "wrapped.json": json.dumps({"version": 1, "results": ROWS}).encode(),
    "label-studio.json": json.dumps(
        [{"id": n, "data": row, "annotations": []} for n, row in enumerate(ROWS)]
    ).encode(),
    "lines.json": LINES.encode(),
    "array.json": json.dumps(ROWS).encode(),
    "array.jsonl": json.dumps(ROWS, indent=1).encode("utf-8-sig"),
    "jq.json": "\n".join(json.dumps(row, indent=2) for row in ROWS).encode(),
    "no-suffix": LINES.encode(),
    "plain.csv": table().encode(),
    "tabs.TSV": table(delimiter="\t").encode(),
    "excel.csv": f"Trace\r\n;;\r\n{table(delimiter=';')};;\r\n\r\n".encode("utf-8-sig"),
    "plain.parquet": pd.DataFrame(ROWS).to_parquet(),
}


def rows_of(records):
    return [{"id": r["id"], "question": r["question"], "trace": r["text"]} for r in records]


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_traces(segment, name):
    Path(name).write_bytes(SAVED[name])
    done, records = segment(name, "-s", "whole")
    assert (done.code, rows_of(records)) == (0, ROWS)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(("name", "text"), [("a.csv", table()), ("a.jsonl", LINES)], ids="ab")
def test_another_encoding_is_named_as_the_cause(segment, encoding, name, text):
    Path(name).write_bytes(text.encode(encoding))
    done, _ = segment(name, "-s", "whole")
    assert done.code and "--encoding" in done.err
    assert rows_of(segment(name, "-s", "whole", "--encoding", encoding)[1]) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message", "code", "good"),
    [
        ("a.jsonl", '{"text": "a"}\n\n{"text": \n{"text": "b"}', "line 3: not valid JSON", 1, 2),
        ("a.jsonl", '{"text": "a"}\n7\n{"x": 1}', "line 3: found no reasoning", 1, 1),
        ("a.jsonl", json.dumps({"text": "a" * 5_000_001}), "the limit is 5,000,000", 2, 0),
        ("a.txt", "a" * 5_000_001, "limit of 5,000,000", 2, 0),
        ("a.json", '[{"text": "a"},\n{"text": "b"}', "line 2: not valid JSON", 2, 2),
        ("a.csv", 'id,text\n1,"a\nb"\n2,c, d\n3,e', "line 4: the row has 3 cells", 1, 2),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c', "line 3: not valid CSV", 2, 1),
        ("a.csv", "id,words\n1,a", "--field", 2, 0),
        ("a.csv", "text,text\na,b", "two columns", 2, 0),
        ("a.parquet", "text", "as Parquet", 2, 0),
        ("a.jsonl.gz", "text", "gzip", 2, 0),
        ("a.jsonl.zst", "text", "zstd", 2, 0),
        ("a.eval", "text", "as an Inspect log", 2, 0),
        ("a.jsonl", '[{"role": "user"\n{"text": "a"}', "not valid JSON", 2, 0),
        ("a.csv", "text\n['a' ... 'b']\nc", "line 2: NumPy left out", 1, 1),
        ("a.jsonl", "\n", "no records", 2, 0),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_placed_and_the_rest_go_on(segment, name, content, message, code, good):
    Path(name).write_text(content)
    done, records = segment(name)
    assert (done.code, len(records)) == (code, good)
    assert message in done.err and name in done.err


def test_a_folder_gives_its_files_in_order_with_distinct_ids(cli, jsonl):
    for name in ("b.jsonl", "a.jsonl", ".hidden.jsonl"):
        jsonl(f"in/{name}", {"id": 1, "text": "Plan it. Do it."}, {"text": "More."})
    Path("in/c.txt").write_bytes(b"\xef\xbb\xbfOne.\r\nTwo.")
    Path("in/picture.png").write_bytes(b"\x89PNG")
    for _ in range(2):
        assert (
            cli("segment", "in", "-s", "sentence", "--out", "in/z.jsonl", "--overwrite").code == 0
        )
    records = [json.loads(line) for line in Path("in/z.jsonl").read_text().splitlines()]
    assert [r["id"] for r in records] == ["1", "a:2", "1@in/b.jsonl, line 1", "b:2", "c"]
    assert (records[-1]["text"], records[-1]["meta"]) == ("One.\r\nTwo.", {"place": "in/c.txt"})
    [row] = cli("score", "--predictions", "in/z.jsonl", "-b", "in/z.jsonl", "--json").json
    assert (row["traces"], row["metrics"]["boundary_f1"]) == (5, 1)


@pytest.mark.parametrize("piped", ["{x} is a set.", '{"text": "{x} is a set."}'])
def test_standard_input_is_text_or_json(segment, monkeypatch, piped):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    assert [r["text"] for r in segment()[1]] == ["{x} is a set."]


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv"])
def test_reading_holds_only_a_little_of_the_file(tmp_path, suffix):
    frame, path = pd.DataFrame({"text": ["word " * 1000] * 1000}), tmp_path / f"a.{suffix}"
    lines = suffix == "jsonl"
    frame.to_csv(path) if suffix == "csv" else frame.to_json(path, orient="records", lines=lines)
    tracemalloc.start()
    count = sum(1 for _ in Corpus([path], ReadOptions()))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 1000 and peak < path.stat().st_size / 5


def test_a_compressed_file_that_was_cut_short_says_so(segment):
    Path("a.jsonl.zst").write_bytes(zstandard.compress(LINES.encode())[:-3])
    done, _ = segment("a.jsonl.zst")
    assert done.code == 2 and "ends too early" in done.err


def test_a_folders_skipped_files_are_counted(segment, jsonl):
    for name in ("a.jsonl", ".b.jsonl", "c.log", "d.log", "README.md"):
        jsonl(f"in/{name}", {"text": "One."})
    done, records = segment("in")
    assert (done.code, len(records)) == (0, 1)
    assert "skipped 4 of its files (2 .log, 1 hidden, 1 README.md)" in done.err


@pytest.mark.parametrize(
    "texts",
    [
        ["First.", "Second."],
        ["It's \"one\"\nor ['a' 'b'].\\", "None, dtype=object) " * 9, "array(3) nan"],
    ],
)
def test_lists_that_pandas_wrote_from_parquet_to_csv(segment, texts):
    chats = [
        {"role": role, "content": [{"type": kind, "text": text}, {"type": "text", "text": None}]}
        for text in texts
        for role, kind in (("user", "text"), ("assistant", "thinking"))
    ]
    for column in ({"generations": [texts]}, {"messages": [chats]}, {"resps": [[texts]]}):
        pd.DataFrame(column).to_parquet("a.parquet")
        pd.read_parquet("a.parquet").to_csv("a.csv")
        assert [r["text"] for r in segment("a.csv")[1]] == texts


@pytest.mark.parametrize("depth", [101, 700, 5000])
def test_deep_nesting_costs_only_its_record(segment, depth):
    nested = '{"a":' * depth + "1" + "}" * depth
    lines = ['{"text": "One."}', f'{{"text": "Two.", "meta": {nested}}}', '{"text": "Three."}']
    Path("a.jsonl").write_text("\n".join(lines))
    done, records = segment("a.jsonl")
    assert (done.code, [r["text"] for r in records]) == (1, ["One.", "Three."])
    assert "a.jsonl, line 2" in done.err


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_a_table_whose_index_holds_the_ids(segment, orient):
    pd.DataFrame({"reasoning": ["One.", "Two."]}, ["a", "b"]).to_json("a.json", orient=orient)
    assert [(r["id"], r["text"]) for r in segment("a.json")[1]] == [("a", "One."), ("b", "Two.")]
