import gzip
import json
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from rtseg_bench.formats.compression import compression_of
from rtseg_bench.running.journal import Journal


def seen():
    return [line.split()[1] for line in Path("seen").read_text().splitlines()]


@pytest.mark.parametrize("out", ["out.jsonl", "out.jsonl.gz"])
def test_kills_and_ctrl_c_lose_and_double_nothing(cli, process, corpus, halves, out):
    command = ("segment", corpus, "-s", halves, "--summary", "--json")
    unbroken = cli(*command, "--out", "whole.jsonl")
    Path("seen").unlink()
    for stop in ("t20.SIGKILL", "t61.SIGINT"):
        Path(f"stop-{stop}").touch()
        assert process(*command, "--out", out, "--resume").returncode in (-signal.SIGKILL, 130)
        with Path(out).open("ab") as file:
            file.write(b'{"id": "half a li')
    assert "--resume" in cli(*command, "--out", out).err
    for _ in range(2):
        assert cli(*command, "--out", out, "--resume")[:2] == unbroken[:2]
        written = Path(out).read_bytes()
        assert (gzip.decompress(written) if "gz" in out else written) == Path(
            "whole.jsonl"
        ).read_bytes()
    assert seen().count("t0") == seen().count("t40") == seen().count("t119") == 1


@pytest.mark.parametrize("name", ["segment", "run"])
def test_kills_at_random_moments(cli, process, corpus, halves, monkeypatch, name):
    inputs = [corpus] if name == "segment" else ["-b", corpus, "--json"]
    command = (name, *inputs, "-s", halves)
    cli(*command, "--out", "whole")
    chance = random.Random(0)
    monkeypatch.setenv("SECONDS_A_TRACE", "0.002")
    for _ in range(4):
        Path("seen").write_text("")
        with process(*command, "--out", "out", "--resume", start=subprocess.Popen) as running:
            while running.poll() is None and not Path("seen").stat().st_size:
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.05))
            running.kill()
    assert cli(*command, "--out", "out", "--resume").code == 1
    assert content(Path("out")) == content(Path("whole"))


def content(path):
    if path.is_file():
        return path.read_bytes()
    return json.loads(min(path.rglob("*.json")).read_text())["traces"]


def test_a_full_disk_can_be_resumed(cli, process, corpus, halves):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    command = ("segment", corpus, "-s", halves)
    stopped = process(*command, "--out", "out", preexec_fn=little_room)
    assert stopped.returncode == 2 and "--resume" in stopped.stderr
    cli(*command, "--out", "out", "--resume")
    assert Path("out").read_text() == cli(*command).out


def test_resuming_refuses_any_change(cli, corpus, halves):
    command = ("segment", corpus, "-s", halves, "--out", "out")
    cli(*command)
    for flags in (["--set", "flavour=1"], ["--part", "full"], ["--format", "steps"]):
        assert "changed" in cli(*command, "--resume", *flags).err
    corpus.write_text(corpus.read_text().replace("Trace 119", "Trace 911"))
    assert "the input changed" in cli(*command, "--resume").err


def test_a_pipe_resumes_only_with_the_same_traces(cli, process, corpus, halves):
    command, text = ("segment", "-s", halves, "--out", "out", "--resume"), corpus.read_text()
    Path("stop-t50.SIGKILL").touch()
    process(*command, input=text)
    assert "input changed" in process(*command, input=text.replace("Trace 3", "Trace 4")).stderr
    process(*command, input=text)
    ids = [json.loads(line)["id"] for line in Path("out").read_text().splitlines()]
    assert ids == [f"t{n}" for n in range(120)]


FLAKY = """
from pathlib import Path

def cut(text):
    with open("seen", "a") as seen:
        seen.write(f"- {text.split()[1]}\\n")
    if text.split()[1] in Path("down").read_text().split():
        raise ValueError("the server is down")
    return [(0, 5, "a"), (5, len(text), "b")]
"""


@pytest.fixture
def flaky(cli, jsonl):
    """A command on several batches, which fails on the traces that the file `down` numbers."""
    Path("flaky.py").write_text(FLAKY)
    Path("down").write_text("")
    path = jsonl("in.jsonl", *({"text": f"Trace {n} é."} for n in range(1100)))
    return ("segment", path, "-s", "flaky.py:cut", "--no-cache")


@pytest.mark.parametrize(
    ("out", "flags"),
    [
        ("out.jsonl", ["--summary", "--json"]),
        ("out.jsonl.gz", ["--format", "steps"]),
        ("out.txt.zst", ["--format", "colour"]),
    ],
)
def test_resuming_tries_only_the_failed_traces_again(cli, flaky, out, flags):
    unbroken = cli(*flaky, *flags, "--out", f"whole-{out}")
    command = (*flaky, *flags, "--out", out, "--resume")
    Path("down").write_text("0 7 8 1099")
    assert cli(*command).code == 1
    for down, tried, code in (("8", "0 7 8 1099", 1), ("8", "8", 1), ("", "8", 0), ("", "", 0)):
        Path("down").write_text(down)
        Path("seen").write_text("")
        done = cli(*command)
        assert (done.code, set(seen())) == (code, set(tried.split()))
    written = Path(out).read_bytes()
    assert (written, done.out) == (Path(f"whole-{out}").read_bytes(), unbroken.out)
    assert compression_of(Path(out)).decompress(written).count(b"Trace") == 1100


@pytest.mark.parametrize("entries", range(1, 8))
def test_a_stop_at_any_entry_of_the_journal_loses_nothing(cli, flaky, monkeypatch, entries):
    append, left = Journal.append, iter(range(entries - 1, -99, -1))

    def stopping(journal, entry):
        if (count := next(left)) or entries % 2:
            append(journal, entry)
        if not count:
            raise OSError("stopped")

    monkeypatch.setattr(Journal, "append", stopping)
    for down in ("7", "7", "", ""):
        Path("down").write_text(down)
        done = cli(*flaky, "--out", "out", "--resume")
    assert (done.code, Path("out").read_text()) == (0, cli(*flaky).out)


def in_last_line(text, old, new):
    before, _, after = text.rpartition(old)
    return before + new + after


EDITS = {
    "same length": lambda text: text.replace("Trace 3", "Trace 4"),
    "shorter": lambda text: text.replace("Problem Setup", "Fact", 1),
    "shorter at the end": lambda text: in_last_line(text, "Problem Setup", "Fact"),
    "longer at the end": lambda text: in_last_line(text, "Problem Setup", "Final Answer Emission"),
    "last record deleted": lambda text: "".join(text.splitlines(True)[:-1]),
    "record added": lambda text: text + '{"id": "mine"}',
    "note added": lambda text: text + "checked up to here",
    "emptied": lambda text: "",
}


@pytest.mark.parametrize("finished", [True, False])
def test_an_edited_file_is_never_rewritten(cli, process, corpus, halves, finished):
    command = ("segment", corpus, "-s", halves, "--out", "out", "--resume")
    if not finished:
        Path("stop-t61.SIGKILL").touch()
    process(*command)
    written = Path("out").read_text()
    for name, edit in EDITS.items():
        Path("out").write_text(edit(written))
        done = cli(*command)
        assert (done.code, Path("out").read_text()) == (2, edit(written)), name
        assert "was edited" in done.err


def test_an_edit_during_the_retries_is_kept(cli, flaky):
    edit = "    Path('out').write_text(Path('out').read_text().replace('Trace 3', 'Trace 4'))\n"
    hook = f"    if Path('edit').exists():\n    {edit}    return"
    Path("flaky.py").write_text(FLAKY.replace("    return", hook))
    Path("down").write_text("7")
    cli(*flaky, "--out", "out")
    Path("down").write_text("")
    Path("edit").touch()
    assert "was edited" in cli(*flaky, "--out", "out", "--resume").err
    assert "Trace 3" not in Path("out").read_text()
