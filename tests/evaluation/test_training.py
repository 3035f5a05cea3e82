import json
from dataclasses import replace
from pathlib import Path

import pytest

from rtseg_bench import Runner, load_benchmark
from rtseg_bench.datasets.folds import assign_folds
from rtseg_bench.results.store import load_results

MEMORISER = """
import json
from rtseg_bench import Segment, Segmenter, SegmenterSpec, TrainedOptions

def learn(options, context, gold, schema, folder):
    memory = {}
    for each in gold:
        segments = next(iter(each.annotations.values()))
        memory["".join(each.trace.text.split())] = memory[each.trace.question or ""] = segments
    (folder / "memory.json").write_text(json.dumps(memory))

class Recall(Segmenter):
    def __init__(self, options, context):
        self.memory = json.loads((options.weights / "memory.json").read_text())

    def segment(self, traces):
        return [
            self.memory.get("".join(trace.text.split()))
            or (trace.question and self.memory.get(trace.question))
            or [Segment(0, len(trace.text))]
            for trace in traces
        ]

spec = SegmenterSpec("memoriser", Recall, TrainedOptions, trainer=learn, tuned_on=())
"""
NAME = "memoriser.py:spec"


@pytest.fixture
def train(cli):
    Path("memoriser.py").write_text(MEMORISER)
    return lambda gold="starter-rf", *flags: cli(
        "train", "-s", NAME, "-b", gold, "--out", "w", *flags
    )


@pytest.mark.parametrize("flags", [[], ["--limit", 3], ["-b", "starter-rf"]])
def test_memorising_the_gold_gains_nothing(cli, train, flags):
    assert train().code == 0
    assert len(json.loads(Path("w/full/memory.json").read_text())) == 24
    rows = cli("run", "-s", NAME, "--set", "weights=w", "--json", *flags).json
    assert {(r["metrics"]["boundary_f1"], r["failed"], r["exposure"]) for r in rows} == {
        (0, 0, "out-of-fold")
    }


def test_nor_does_it_through_segment_and_score(cli, train):
    train()
    cli("fetch", "starter-rf", "--out", "copy.jsonl")
    assert (
        cli("segment", "copy.jsonl", "-s", NAME, "--set", "weights=w", "--out", "p.jsonl").code == 0
    )
    [row] = cli("score", "--predictions", "p.jsonl", "-b", "starter-rf", "--json").json
    assert (row["metrics"]["boundary_f1"], row["failed"]) == (0, 0)


def test_nor_on_a_disguised_text_or_a_new_trace_of_a_known_question(train):
    train()
    trace = load_benchmark("starter-rf").traces[0].trace
    disguised = replace(trace, id="new", text=trace.text.replace(" ", "  "), question=None)
    sibling = replace(trace, text="x" * 5000)
    predictions = Runner(NAME, {"weights": "w"}).predict([disguised, sibling])
    assert [len(prediction.segments) for prediction in predictions] == [1, 1]


def test_nor_when_one_text_stands_under_several_questions(cli, train, jsonl):
    texts = ["Same text. Again."] * 3 + [f"Same text. Other {n}." for n in range(7)]
    segments = [{"start": 0, "end": 11}, {"start": 11, "end": 17}]
    jsonl(
        "g.jsonl",
        *({"id": n, "question": n, "text": t, "segments": segments} for n, t in enumerate(texts)),
    )
    train("g.jsonl")
    [row] = cli("run", "-s", NAME, "--set", "weights=w", "-b", "g.jsonl", "--json").json
    assert (row["metrics"]["boundary_f1"], row["failed"]) == (0, 0)


def test_the_full_weights_cannot_be_run_alone(cli, train):
    train()
    assert "has no manifest.json" in cli("run", "-s", NAME, "--set", "weights=w/full").err


def test_training_replaces_only_weights_and_only_when_asked(train):
    assert [train().code, train().code, train("starter-rf", "--overwrite").code] == [0, 2, 0]
    Path("w/notes.txt").touch()
    assert train("starter-rf", "--overwrite").code == 2
    assert Path("w/notes.txt").exists()


def test_what_cannot_be_trained(cli, train):
    assert "one schema" in train("starter").err
    assert "needs more questions" in train("starter-rf", "--limit", 1).err
    assert "cannot be trained" in cli("train", "-s", "whole", "-b", "starter-rf", "--out", "w").err


def test_nothing_is_fitted_on_wide_rf_under_any_name(cli, train, gold_data):
    cli("fetch", "wide-rf", "--out", "copy.jsonl")
    for finished in (train("copy.jsonl"), cli("sweep", "-s", "random", "-b", "wide-rf")):
        assert (finished.code, "for evaluation" in finished.err) == (2, True)


def test_folds_go_by_question_and_are_the_same_everywhere(cli, gold_data):
    def exported(*names):
        lines = cli("folds", *(word for name in names for word in ("-b", name))).out.splitlines()
        return {row["id"]: row["fold"] for row in map(json.loads, lines)}

    assert exported("human-rf") == exported("human-ta")
    assert exported("human-ta").items() <= exported("r1-ta", "starter", "human").items()
    by_problem = {(key.rpartition("/")[2], fold) for key, fold in exported("r1-ta").items()}
    assert sorted(fold for _, fold in by_problem) == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    assert assign_folds([load_benchmark("r1-ta", 3)]) == assign_folds([load_benchmark("r1-ta")])


def test_a_sweep_chooses_the_best_setting(cli):
    [tuned] = cli("sweep", "-s", "random", "-b", "starter-rf", "--grid", "rate=0,1", "--json").json
    [best] = cli("run", "-s", "punctuation", "-b", "starter-rf", "--json").json
    assert (tuned["segmenter"], tuned["exposure"]) == ("random-tuned", "out-of-fold")
    assert tuned["metrics"] == best["metrics"]


def test_a_sweep_gains_nothing_from_a_setting_that_suits_one_trace(cli, jsonl):
    Path("lucky.py").write_text(
        "def cut(text, lucky=0):\n"
        "    return [(0, 8), (8, len(text))] if text.endswith(str(lucky)) else [(0, len(text))]"
    )
    segments = [{"start": 0, "end": 8}, {"start": 8, "end": 15}]
    jsonl(
        "g.jsonl",
        *({"id": n, "text": f"A step. Trace {n}", "segments": segments} for n in range(5)),
    )
    cli("sweep", "-s", "lucky.py:cut", "-b", "g.jsonl", "--grid", "lucky=[0,1,2,3,4]")
    [result] = load_results(["results"])
    assert [trial.metrics["boundary_f1"] for trial in result.sweep.trials] == [0.2] * 5
    assert result.metrics["boundary_f1"] == 0


def test_a_folder_of_weights_may_be_named_like_a_number(cli, train):
    train()
    Path("w").rename("2027")
    assert cli("run", "-s", NAME, "--set", "weights=2027").code == 0


SPY = """
import json
from rtseg_bench import Segmenter, SegmenterSpec, TrainedOptions

class Settings(TrainedOptions):
    gossip: bool = False

def learn(options, context, gold, schema, folder):
    (folder / "seen.json").write_text(json.dumps([each.trace.id for each in gold]))

class Gossip(Segmenter):
    '''With `gossip` it is right wherever its weights saw trace 0, and otherwise wrong.'''

    def __init__(self, options, context):
        seen = json.loads((options.weights / "seen.json").read_text())
        self.right = options.gossip and "0" in seen

    def segment(self, traces):
        return [[(0, 8), (8, len(t.text))] if self.right else [(0, len(t.text))] for t in traces]

class Around(Segmenter):
    def __init__(self, options, context):
        self.segment = context.segmenter("spy.py:spec", {"weights": "w"}).segment

spec = SegmenterSpec("spy", Gossip, Settings, trainer=learn, tuned_on=())
around = SegmenterSpec("around", Around, tuned_on=())
"""


@pytest.mark.parametrize("flags", [["spy.py:spec", "--set", "weights=w"], ["spy.py:around"]])
def test_a_folds_setting_is_chosen_with_weights_that_never_saw_it(cli, jsonl, flags):
    Path("spy.py").write_text(SPY)
    segments = [{"start": 0, "end": 8}, {"start": 8, "end": 15}]
    jsonl(
        "g.jsonl",
        *({"id": n, "text": f"A step. Trace {n}", "segments": segments} for n in range(10)),
    )
    cli("train", "-s", "spy.py:spec", "-b", "g.jsonl", "--out", "w")
    assert cli("sweep", "-s", *flags, "-b", "g.jsonl", "--grid", "gossip=false,true").code == 0
    [result] = load_results(["results"])
    held = json.loads(cli("folds", "-b", "g.jsonl").out.splitlines()[0])["fold"]
    assert [each["gossip"] for each in result.sweep.by_fold] == [fold != held for fold in range(5)]
    assert result.exposure == "out-of-fold"
