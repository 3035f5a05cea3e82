"""--resume pays only for what is missing, and never mixes old code with new."""

import sys
from pathlib import Path

import pytest

from rtseg_bench import Runner, run_benchmark
from rtseg_bench.results.store import load_results

FLAKY = """
import os

def cut(text, api_key=None):
    with open("calls", "a") as calls:
        calls.write("x")
    if os.path.exists("down") and len(text) % 2:
        raise TimeoutError
    return [(0, 50, "Fact"), (50, len(text), "Planning")]
"""


@pytest.mark.parametrize("flags", [[], ["--boundaries", "gold"]])
def test_only_failed_traces_are_tried_again(cli, flags):
    Path("flaky.py").write_text(FLAKY)
    Path("down").touch()
    command = ("run", "-s", "flaky.py:cut", "--json", *flags)
    failed = sum(row["failed"] for row in cli(*command, "--set", "api_key=key-one").json)
    Path("down").unlink()
    for expected in (failed, 0):
        Path("calls").write_text("")
        resumed = cli(*command, "--set", "api_key=key-two", "--resume")
        assert (resumed.code, len(Path("calls").read_text())) == (0, expected)
    assert 0 < failed < 24
    assert len([path for path in Path("results").rglob("*") if path.is_file()]) == 2
    unbroken = cli(*command, "--out", "whole").json
    assert [row["metrics"] for row in resumed.json] == [row["metrics"] for row in unbroken]


@pytest.mark.parametrize("edited", ["stranger/cuts.py", "stranger/helpers.py", "neighbour.py"])
def test_an_edit_anywhere_in_the_users_code_changes_the_fingerprint(cli, edited, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    for name in ("stranger", "stranger.cuts"):
        monkeypatch.setitem(sys.modules, name, None)
        del sys.modules[name]
    Path("stranger").mkdir()
    Path("stranger/__init__.py").touch()
    Path("stranger/cuts.py").write_text("def cut(text):\n    from . import helpers\n")
    Path("stranger/helpers.py").write_text("import re, neighbour as n\n")
    Path("neighbour.py").touch()
    before = Runner("stranger.cuts:cut").fingerprint()
    assert Runner("stranger.cuts:cut").fingerprint() == before
    Path(edited).write_text(Path(edited).read_text() + "# edited")
    assert Runner("stranger.cuts:cut").fingerprint() != before


def test_python_shares_options_and_names_rows_as_the_command_does(cli):
    frame = run_benchmark(["random", "punctuation"], "starter-rf", options={"rate": 1})
    assert frame.boundary_f1[0] == frame.boundary_f1[1]
    assert cli("run", "-s", "random", "--set", "rate=1", "--name", "all of them").code == 0
    assert {result.title for result in load_results(["results"])} == {"all of them"}
    assert cli("run", "-s", "random", "-s", "whole", "--name", "two").code == 2
