"""Segmenters made of segmenters, and every other way to reach trained weights."""

import json
import shlex
from pathlib import Path

import pytest

from rtseg_bench import InputError, Runner, Trace, load_benchmark
from rtseg_bench.results.store import load_results

COMPOSED = """
from dataclasses import replace
from rtseg_bench import ModelInfo, Options, Segmenter, SegmenterSpec, Trace, tiled

class Settings(Options):
    member: str = "lexical-rf"

class Trimmed(Segmenter):
    def __init__(self, options, context):
        self.member = context.segmenter(options.member)
        self.schema = self.member.schema

    def segment(self, traces):
        found = self.member.segment([self.piece(n, trace) for n, trace in enumerate(traces)])
        return [tiled(trace.text, own) for trace, own in zip(traces, found)]

    def piece(self, number, trace):
        return Trace(trace.id, trace.text[:-1])

class Renumbered(Trimmed):
    def piece(self, number, trace):
        return Trace(str(number), trace.text[:-1])

class Counting(Segmenter):
    model = ModelInfo("far-away")

    def __init__(self, options, context):
        self.context = context

    def segment(self, traces):
        self.context.counts["calls"] += len(traces)
        return [[(0, len(trace.text))] for trace in traces]

trimmed = SegmenterSpec("trimmed", Trimmed, Settings, tuned_on=())
renumbered = SegmenterSpec("renumbered", Renumbered, Settings, tuned_on=())
counting = SegmenterSpec("counting", Counting, tuned_on=("starter-ta",), developed_on=("r1-ta",))

def around(member):
    options = Settings(member=member)
    return SegmenterSpec("around", lambda _, context: Trimmed(options, context), tuned_on=())

of_counting, of_random, of_itself = map(around, ["mine.py:counting", "random", "mine.py:of_itself"])
"""
OUT_OF_BAND = """
import subprocess, sys, json
from concurrent.futures import ThreadPoolExecutor
from rtseg_segmenters import RTSeg

inner = RTSeg("lexical-rf")

def altered(text):
    return inner(text[:-1])

def verbatim(text):
    return inner(text)

def with_question(text, question):
    return inner(text[:-1], question=question)

def in_a_thread(text):
    with ThreadPoolExecutor() as pool:
        return pool.submit(altered, text).result()

def in_a_process(text):
    command = [sys.executable, "-m", "rtseg_bench", "segment", "-s", "lexical-rf"]
    done = subprocess.run(command, input=text[:-1].encode(), capture_output=True)
    return [tuple(each.values())[:3] for each in json.loads(done.stdout)["segments"]]
"""


@pytest.fixture
def run(cli):
    Path("mine.py").write_text(COMPOSED)
    Path("band.py").write_text(OUT_OF_BAND)

    def run(name, *flags):
        done = cli("run", "-s", name, "-b", "starter-rf", "--out", "out", *flags)
        assert done.code == 0, done.err
        return load_results(["out"])[-1]

    return run


def test_a_members_pieces_are_routed_out_of_fold(run):
    honest, composed = run("lexical-rf"), run("mine.py:trimmed")
    assert composed.exposure == "out-of-fold"
    assert composed.segmenter.trained_on == honest.segmenter.trained_on
    assert composed.metrics["label_kappa"] == pytest.approx(honest.metrics["label_kappa"], abs=0.06)


@pytest.mark.parametrize(
    ("name", "exposure"),
    [
        ("band.py:altered", "in-sample"),
        ("band.py:in_a_thread", "in-sample"),
        ("band.py:in_a_process", "in-sample"),
        ("mine.py:renumbered", "in-sample"),
        ("band.py:verbatim", "out-of-fold"),
        ("band.py:with_question", "out-of-fold"),
    ],
)
def test_weights_fitted_on_the_texts_are_never_ranked(cli, run, name, exposure):
    result = run(name, "--tuned-on", "nothing", "--limit", 2)
    assert result.exposure == exposure
    cli("leaderboard", "out", "--out", "board")
    assert ("trained on these texts" in Path("board/leaderboard.csv").read_text()) == (
        exposure == "in-sample"
    )


def test_the_full_weights_may_meet_new_texts_but_not_a_known_questions_new_trace(cli, run, jsonl):
    known = load_benchmark("starter-rf").traces[0].trace.question
    for question, exposure in (("A new one?", "unseen"), (known, "in-sample")):
        jsonl(
            "g.jsonl",
            {"id": 1, "text": "New. Text.", "question": question, "segments": [{"text": "New."}]},
        )
        [row] = cli(
            "run", "-s", "band.py:verbatim", "-b", "g.jsonl", "--tuned-on", "nothing", "--json"
        ).json
        assert row["exposure"] == exposure


def test_tuning_on_a_sibling_trace_is_tuning(cli, jsonl):
    for name in ("dev", "test"):
        jsonl(
            f"{name}.jsonl",
            {"id": 1, "text": name, "question": "Why?", "segments": [{"text": name}]},
        )
    [row] = cli("run", "-s", "whole", "-b", "test.jsonl", "--tuned-on", "dev.jsonl", "--json").json
    assert row["exposure"] == "tuned"


def test_the_result_inherits_models_counts_and_tuning(run):
    result = run("mine.py:of_counting")
    assert (str(result.segmenter.model), result.usage.counts) == (
        "far-away on a server",
        {"calls": 12},
    )
    assert (result.exposure, result.segmenter.developed_on) == ("tuned", ["r1-ta"])


def test_segment_reports_the_counts_too(cli, run, jsonl):
    done = cli("segment", jsonl("in.jsonl", {"text": "Go."}), "-s", "mine.py:of_counting")
    assert "around: 1 calls" in done.err


@pytest.mark.parametrize(
    "setting", ["rate=1", "random.rate=1", "around.random.rate=1", "around.rate=1"]
)
def test_set_reaches_a_member(cli, run, setting):
    result = run("mine.py:of_random", "--set", setting)
    assert (result.title, result.exposure) == ("around random.rate=1.0", "unstated")
    assert result.metrics == run("punctuation").metrics
    assert cli(*shlex.split(result.command)[1:], "--json").json[0]["metrics"] == result.metrics


def test_a_members_options_and_code_are_in_the_fingerprint(run):
    def fingerprint(options=None):
        return Runner(
            "mine.py:trimmed", {"member": "band.py:verbatim"} | (options or {})
        ).fingerprint()

    before = fingerprint()
    Path("band.py").write_text(OUT_OF_BAND + "# edited")
    assert fingerprint() != before
    assert len({fingerprint({"member": "random", "random.seed": seed}) for seed in (1, 2)}) == 2


def test_misspelt_settings_and_circles_are_refused(cli, run):
    for flags, message in [
        (["mine.py:of_random", "--set", "random.rat=1"], "did you mean 'rate'"),
        (["mine.py:of_random", "--set", "randon.rate=1"], "did you mean 'random'"),
        (["mine.py:of_itself"], "a member of itself"),
    ]:
        done = cli("run", "-s", *flags)
        assert (done.code, message in done.err) == (2, True)
    with pytest.raises(InputError, match="did you mean 'rate'"):
        Runner("mine.py:of_random", {"random.rat": 1}).predict([Trace("t", "Go.")])


def test_a_row_developed_on_a_benchmark_says_so(cli, gold_data):
    done = cli("run", "-s", "sentence", "-s", "punctuation", "-b", "wide-rf", "--limit", 3)
    assert done.out.count("developed on these texts") == 1
    saved = json.loads(Path("results/wide-rf/sentence-first-3.json").read_text())
    assert (saved["exposure"], saved["developed"]) == ("developed", True)
