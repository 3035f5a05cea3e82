import gzip
import json
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest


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
    whole = Path("out").read_text()
    for flags in (["--set", "flavour=1"], ["--part", "full"], ["--format", "steps"]):
        assert "changed" in cli(*command, "--resume", *flags).err
    Path("out").write_text(whole.replace("Trace 3", "Trace 4"))
    assert "was edited" in cli(*command, "--resume").err
    Path("out").write_text(whole[:5000])
    cli(*command, "--resume")
    assert Path("out").read_text() == whole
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
