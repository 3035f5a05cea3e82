import json
import subprocess
from pathlib import Path

import pytest

from rtseg_bench.plugins.lookup import find_segmenter
from rtseg_bench.plugins.registry import installed
from rtseg_bench.results.store import load_results, published_folder

HOSTILE = "Is <script>x()</script> \x1b[2J\u2028 \ud83d bad? No."


def test_steps_join_back_and_kept_columns_are_valid_json(segment, jsonl):
    path = jsonl("in.jsonl", {"id": 3, "prompt": "Q", "text": HOSTILE, "reward": float("nan")})
    [record] = segment(path, "--format", "steps", "--keep", "id", "--keep", "reward")[1]
    steps = record.pop("completions")
    assert record == {"id": 3, "reward": None, "prompt": "Q"}
    assert ("".join(steps), steps[-1]) == (HOSTILE, "No.")


def test_text_stays_text_in_a_terminal_and_on_a_page(cli, jsonl, monkeypatch):
    command = ("segment", jsonl("in.jsonl", {"text": HOSTILE}), "-s", "sentence")
    assert "\x1b" not in cli(*command, "--format", "colour").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = cli(*command, "--format", "colour").out
    assert "\x1b[2J" not in shown and "mNo.\x1b[0m" in shown
    assert cli(*command, "--out", "page.html").code == 0
    page = Path("page.html").read_text()
    assert "bad? No." in page and "<script>x()" not in page


def test_the_summary_gives_shares_and_transitions(cli, jsonl):
    Path("f.py").write_text("def f(text): return [(0, 2, 'a'), (2, 6, 'b'), (6, 7, 'a')]")
    path = jsonl("in.jsonl", {"text": "1 234 5"}, {"text": "1234567"})
    command = ("segment", path, "-s", "f.py:f", "--summary")
    assert cli(*command, "--json", "--out", "out.jsonl").json["labels"] == {
        "a": {"segments": 4, "share": 5 / 12, "followed_by": {"b": 2}},
        "b": {"segments": 2, "share": 7 / 12, "followed_by": {"a": 2}},
    }
    assert "58.3%" in cli(*command).err


def test_a_failed_trace_is_marked_and_scored_as_failed(cli, corpus, halves):
    done = cli("segment", corpus, "-s", halves, "--out", "out.jsonl")
    assert done.code == 1 and "t9" in done.err and "line 10" in done.err
    assert "as asked" in json.loads(Path("out.jsonl").read_text().splitlines()[9])["error"]
    [scored] = cli("score", "--predictions", "out.jsonl", "-b", corpus, "--json").json
    [ran] = cli("run", "-s", halves, "-b", corpus, "--json").json
    assert (scored["failed"], scored["metrics"]) == (1, ran["metrics"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "old.jsonl"], "--overwrite"),
        (["--out", "old.jsonl", "--resume"], "cannot resume"),
        (["--out", "old.jsonl", "--overwrite", "--field", "nope"], "no text at 'nope'"),
        (["--out", "corpus.jsonl", "--overwrite"], "both input and output"),
        (["--out", "new.csv"], "JSON Lines"),
        (["--resume"], "--out"),
        (["--schema", "rf"], "no rf labels"),
        (["--encoding", "nope"], "unknown encoding"),
        (["--min-tokens", "9", "--max-tokens", "8"], "at least 9"),
    ],
)
def test_refusals_leave_files_as_they_were(segment, corpus, flags, message):
    Path("old.jsonl").write_text("mine")
    before = corpus.read_text()
    done, _ = segment(corpus, *flags)
    assert done.code == 2 and message in done.err
    assert (Path("old.jsonl").read_text(), corpus.read_text()) == ("mine", before)


@pytest.mark.skipif(not any(published_folder().glob("*/*.json")), reason="nothing is published")
@pytest.mark.parametrize("schema", ["rf", "ta"])
def test_the_default_segmenter_is_the_best_on_the_board(schema):
    rows = [result.summary() for result in load_results(["published"])]
    labelled = [
        row
        for row in rows
        if row["benchmark"] == f"human-{schema}" and row["metrics"]["label_kappa"] is not None
    ]
    best = max(labelled, key=lambda row: row["metrics"]["boundary_f1"])
    assert best["segmenter"] == installed().recommended(schema).name


def test_keep_never_writes_null_over_meta(segment, jsonl):
    rows = [{"text": "One.", "meta": {"model": "a"}} | more for more in ({}, {"model": None})]
    done, records = segment(jsonl("in.jsonl", *rows), "--keep", "model")
    assert [r["meta"]["model"] for r in records] == ["a", "a"] and "get null" not in done.err


@pytest.mark.parametrize("flags", [["--overwrite"], ["--resume"], ["--overwrite", "--format=html"]])
def test_a_source_in_a_folder_is_never_the_output(segment, jsonl, flags):
    source, _ = jsonl("in/a.jsonl", {"text": "Mine."}), jsonl("in/b.jsonl", {"text": "More."})
    # Earlier output of another input is a source too.
    segment(source, "--out", "in/c.jsonl")
    for out in (source, Path("in/c.jsonl")):
        before = out.read_text()
        assert (segment("in", "--out", out, *flags)[0].code, out.read_text()) == (2, before)


def test_redirections_never_make_the_input_the_output(process, jsonl, tmp_path):
    path = jsonl("in/x.jsonl", *[{"text": "One two. " * 20}] * 3000)
    before, command = path.read_text(), ("segment", "-s", "whole")
    with path.open() as reading, path.open("a") as appending:
        for done in (
            process(*command, "--out", path, "--overwrite", stdin=reading),
            process(*command, "in", stdout=appending),
        ):
            assert done.returncode == 2 and "both input and output" in done.stderr
    assert path.read_text() == before
    with (tmp_path / "in/z.jsonl").open("w") as out:
        assert process(*command, "in", "--limit", 9000, stdout=out).returncode == 0
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        process(*command, "--out", path, "--overwrite", stdin=cat.stdout)
    for written in (tmp_path / "in/z.jsonl", path):
        assert written.read_text().count('"segments"') == 3000


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
def test_every_name_for_standard_output(process, jsonl, tmp_path, name):
    (tmp_path / "link").symlink_to("/dev/stdout")
    path = jsonl("in.jsonl", {"text": "One."})
    done = process("segment", path, "-s", "whole", "--summary", "--out", name)
    assert json.loads(done.stdout)["text"] == "One."


def test_weights_name_their_segmenter(cli, jsonl):
    path, weights = jsonl("in.jsonl", {"text": "One. Two."}), find_segmenter("lexical-rf").weights
    done = cli("segment", path, "--set", f"weights={weights}")
    named = cli("segment", path, "-s", "lexical-rf").json
    assert (done.code, done.json) == (0, named | {"segmenter": f"lexical-rf weights={weights}"})
