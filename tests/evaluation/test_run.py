import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rtseg_bench import InputError, load_benchmark, run_benchmark
from rtseg_bench.core.files import write_atomically
from rtseg_bench.evaluation.submissions import rescored
from rtseg_bench.metrics.catalogue import METRICS
from rtseg_bench.results.store import load_results

STARTER = ("--benchmark", "starter-rf")


def test_json_has_one_object_for_each_segmenter_and_benchmark(cli):
    rows = cli("run", "--segmenter", "whole", "--segmenter", "punctuation", "--json").json
    assert [(row["segmenter"], row["benchmark"], row["traces"], row["failed"]) for row in rows] == [
        (segmenter, f"starter-{schema}", 12, 0)
        for segmenter in ("whole", "punctuation")
        for schema in ("rf", "ta")
    ]
    assert list(rows[0]["metrics"]) == list(METRICS)
    assert rows[0]["metrics"]["label_kappa"] is None


def test_the_default_run_says_what_the_starter_split_is(cli):
    out = cli("run", "--segmenter", "paragraph").out
    assert "Model-written and model-labelled" in out
    assert "--benchmark human" in out


def test_a_saved_result_can_be_run_and_scored_again(cli):
    cli("run", "-s", "random", "--set", "rate=0.5", "--limit", 5, "--tolerance", 0, *STARTER)
    [result] = load_results(["results"])
    assert result.segmenter.options == {"rate": 0.5, "seed": 0}
    assert {"python", "rtseg-bench", "torch"} <= result.versions.keys()
    assert rescored(result, load_benchmark("starter-rf", 5)) == result
    [again] = cli(*result.command.split()[1:], "--json").json
    assert (again["signature"], again["metrics"]) == (result.signature, result.metrics)


def test_results_hold_no_text(cli):
    cli("run", "-s", "punctuation", *STARTER)
    saved = Path("results/starter-rf/punctuation.json").read_text()
    for gold in load_benchmark("starter-rf").traces:
        for text in (gold.trace.text, gold.trace.question):
            assert json.dumps(text[:25])[1:-1] not in saved


def test_the_signature_covers_data_tolerance_and_limit_only(cli):
    def signature(*arguments):
        return cli("run", "--json", *arguments).json[0]["signature"]

    plain = signature("-s", "whole", *STARTER)
    assert signature("-s", "random", "--set", "seed=1", "--limit", 99, *STARTER) == plain
    others = [("-b", "starter-ta"), (*STARTER, "--limit", 3), (*STARTER, "--tolerance", 2)]
    assert len({plain, *(signature("-s", "whole", *flags) for flags in others)}) == 4


def test_a_second_run_replaces_nothing_unless_asked(cli):
    for flags in ([], [], ["--overwrite"]):
        assert cli("run", "-s", "whole", *STARTER, *flags).code == 0
    assert sorted(path.name for path in Path("results/starter-rf").iterdir()) == [
        "whole.2.json",
        "whole.json",
    ]
    assert len(load_results(["results"])) == 1


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    write_atomically(tmp_path / "file", "old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "file", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_result_of_a_later_format_is_refused(cli):
    cli("run", "-s", "whole", *STARTER)
    path = Path("results/starter-rf/whole.json")
    path.write_text(path.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(InputError, match="needs a newer rtseg-bench"):
        load_results([path])


def test_breakdown(cli):
    [row] = cli("run", "-s", "punctuation", *STARTER, "--by", "domain", "--json").json
    groups = row["by"]["domain"].values()
    mean = sum(group["traces"] * group["metrics"]["boundary_f1"] for group in groups) / 12
    assert len(groups) == 4
    assert mean == pytest.approx(row["metrics"]["boundary_f1"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-s", "suprisal"], "did you mean 'surprisal'"),
        (["-s", "whole", "-b", "humans"], "did you mean 'human'"),
        (["-s", "whole", "-b", "absent.jsonl"], "absent.jsonl: No such file"),
        (["-s", "random", "--set", "rat=1"], "did you mean 'rate'"),
        (["-s", "random", "--set", "rate=2"], "rate: Input should be less than or equal to 1"),
        (["-s", "random", "--set", "rate"], "expected KEY=VALUE"),
        (["-s", "whole", "--model", "gpt2"], "unknown whole option 'model_name'"),
        (["-s", "whole", "--by", "domian"], "did you mean 'domain'"),
        (["-s", "whole", "--out", __file__], "results go in a folder"),
        (["-s", "absent.py:cut"], "cannot load the segmenter"),
    ],
)
def test_bad_usage(cli, arguments, message):
    finished = cli("run", *arguments)
    assert (finished.code, finished.out) == (2, "")
    assert message in finished.err


def test_settings_reach_those_that_have_the_option(cli):
    rows = cli(
        "run", "-s", "random", "-s", "punctuation", "--set", "rate=1", *STARTER, "--json"
    ).json
    assert rows[0]["metrics"] == rows[1]["metrics"]
    assert [row["exposure"] for row in rows] == ["unstated", "unseen"]


INTERRUPTED = """
import os
from rtseg_bench import Segment, Segmenter, SegmenterSpec

class Halves(Segmenter):
    batch_characters = 1

    def __init__(self, options, context):
        pass

    def segment(self, traces):
        with open("calls", "a+") as calls:
            if calls.tell() == 15 and not os.path.exists("stopped"):
                open("stopped", "w").close()
                raise KeyboardInterrupt
            calls.write("x")
        return [[Segment(0, 50), Segment(50, len(trace.text))] for trace in traces]

spec = SegmenterSpec("halves", Halves)
"""


def test_an_interrupted_run_resumes_with_no_trace_lost_or_doubled(cli):
    Path("halves.py").write_text(INTERRUPTED)
    run = ("run", "-s", "halves.py:spec", "--json")
    assert cli(*run).code == 130
    assert "--resume" in cli(*run).err
    assert "cannot resume" in cli(*run, "--resume", "--tolerance", 1).err
    resumed = cli(*run, "--resume").json
    assert Path("calls").read_text() == "x" * 24
    assert len([path for path in Path("results").rglob("*") if path.is_file()]) == 2
    assert [row["metrics"] for row in resumed] == [row["metrics"] for row in cli(*run).json]


def test_the_python_call_gives_the_commands_numbers(cli):
    frame = run_benchmark(["punctuation", "whole"], "starter-rf", limit=4)
    [row] = cli("run", "-s", "punctuation", *STARTER, "--limit", 4, "--json").json
    assert list(frame.segmenter) == ["punctuation", "whole"]
    assert frame.boundary_f1[0] == row["metrics"]["boundary_f1"]
    assert frame.boundary_f1_low[0] == row["intervals"]["boundary_f1"][0]
    assert frame.label_kappa.isna().all()


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["run", "-s", "sentence"]])
def test_light_commands_import_nothing_heavy(tmp_path, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "rtseg_bench", *arguments]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {
        "torch",
        "transformers",
        "pandas",
        "sklearn",
        "scipy",
        "matplotlib",
        "ray",
    }


def test_scoring_again_trusts_neither_numbers_nor_exposure(cli):
    cli("run", "-s", "whole", "--tuned-on", "starter-ta", *STARTER)
    [honest] = load_results(["results"])
    forged = honest.model_copy(update={"exposure": "unseen", "metrics": {"boundary_f1": 1}})
    assert honest.exposure == "tuned"
    assert rescored(forged, load_benchmark("starter-rf")) == honest
