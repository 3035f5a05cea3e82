import sys
from pathlib import Path

import pytest

from rtseg_bench import (
    RF,
    Runner,
    Segment,
    Segmenter,
    SegmenterSpec,
    Trace,
    assert_conforms,
    function_segmenter,
    load_benchmark,
    verify,
)
from rtseg_bench.plugins.registry import installed

GOOD = """
from rtseg_bench import function_segmenter, hookimpl

@hookimpl
def rtseg_segmenters():
    return [function_segmenter("NAME", lambda text: [(0, len(text))])]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a package out as pip would, so that it is found through its entry point."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)

    def add(source):
        (site / "stranger.py").write_text(source)
        (info := site / "stranger-1.0.dist-info").mkdir()
        (info / "METADATA").write_text("Name: stranger\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text("[rtseg_bench]\nstranger = stranger\n")
        installed.cache_clear()

    yield add
    sys.modules.pop("stranger", None)
    installed.cache_clear()


def test_no_built_in_plug_in_is_broken():
    assert installed().broken == {}


def test_a_stranger_is_listed_and_runs(cli, install):
    install(GOOD.replace("NAME", "mine"))
    assert "mine" in [entry["name"] for entry in cli("list", "--json").json["segmenters"]]
    assert cli("run", "-s", "mine").code == 0


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent_module", "No module named 'absent_module'"),
        ("print('noise'); raise SystemExit('bye')", "bye"),
        ("def rtseg_segmenters(): ...", "no function marked with @hookimpl"),
        (GOOD.replace("def rtseg_segmenters", "def rtseg_segmenter"), "unknown hook"),
        (GOOD.replace("return [", "return [1, "), "not a SegmenterSpec"),
        (GOOD.replace("return [", "return 1 / 0, ["), "ZeroDivisionError"),
    ],
)
def test_a_broken_plug_in_shows_and_stops_nothing(cli, install, source, cause):
    install(source)
    listed = cli("list")
    assert listed.code == 0
    assert cause in listed.out
    assert len(cli("run", "-s", "whole", "--json").json) == 2


def test_a_duplicate_name_is_an_error(cli, install):
    install(GOOD.replace("NAME", "whole"))
    for finished in (cli("list"), cli("run", "-s", "whole")):
        assert finished.code == 2
        assert "'whole' is declared more than once" in finished.err
        assert "stranger" in finished.err


SCHEMA_AND_METRIC = """
from rtseg_bench import MetricSpec, Schema, function_segmenter, hookimpl

MOODS = Schema.from_definitions("moods", {"Sure": "States a result.", "Unsure": "Hedges."})

@hookimpl
def rtseg_schemas():
    return [MOODS]

@hookimpl
def rtseg_metrics():
    return [MetricSpec("extra_steps", lambda text, gold, found: len(found) - len(gold), best=0)]

@hookimpl
def rtseg_segmenters():
    return [function_segmenter("sure", lambda text: [(0, len(text), "sure")], schema=MOODS)]
"""


def test_a_plug_ins_schema_is_listed_and_reads_back(cli, install, jsonl):
    install(SCHEMA_AND_METRIC)
    assert "Hedges." in cli("list").out
    cli("segment", jsonl("in.jsonl", {"text": "Go."}), "-s", "sure", "--out", "out.jsonl")
    assert load_benchmark("out.jsonl").schema.labels == ("Sure", "Unsure")


def test_a_schema_of_the_users_own_reads_back(cli, jsonl):
    Path("mine.py").write_text(
        "from rtseg_bench import Schema, function_segmenter\n"
        "mine = Schema('mine', ('A', 'B', 'C'))\n"
        "spec = function_segmenter('m', lambda text: [(0, 1, 'A'), (1, 3, 'B')], schema=mine)"
    )
    cli("segment", jsonl("in.jsonl", {"text": "Go."}), "-s", "mine.py:spec", "--out", "out.jsonl")
    assert '"schema": "mine"' in Path("out.jsonl").read_text()
    for command in (["score", "--predictions", "out.jsonl"], ["run", "-s", "mine.py:spec"]):
        assert cli(*command, "-b", "out.jsonl", "--json").json[0]["metrics"]["label_kappa"] == 1


def test_every_built_in_label_has_a_definition(cli):
    schemas = cli("list", "--json").json["schemas"]
    assert {"rf", "ta", "generic", "episodes"} <= schemas.keys()
    assert all(definition for labels in schemas.values() for definition in labels.values())


def test_a_plug_ins_metric_is_scored_gated_and_ranked(cli, install):
    install(SCHEMA_AND_METRIC)
    [row] = cli("run", "-s", "whole", "-b", "starter-rf", "--json").json
    assert row["metrics"]["extra_steps"] == pytest.approx(1 - 259 / 12)
    assert row["intervals"]["extra_steps"][0] < row["metrics"]["extra_steps"]
    assert "extra_steps" in [
        each["subject"] for each in cli("check", "results", "results", "--json").json
    ]
    assert (
        cli(
            "leaderboard", "results", "published:whole", "--out", "b", "--metric", "extra_steps"
        ).code
        == 0
    )


SHAPES = """
import numpy as np

def pairs(text, at: int = 3):
    print("noise")
    return (0, at), (at, len(text))

def triples(text, at=3):
    yield 0, at, "planning"
    yield at, len(text), "Fact"

def engine(text, **options):
    return np.array([(0, options["at"]), (options["at"], len(text))]), ["UNK", "UNK"]

class Cutter:
    def __init__(self, at=3):
        self.at = at

    def cut(self, text):
        return pairs(text, self.at)

    def cut_at(self, text, extra=0):
        return pairs(text, self.at + extra)

    @staticmethod
    def _segment(trace, at, **others):
        return engine(trace, at=at)
"""


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("shapes.py:pairs", ["at=9"]),
        ("shapes.py:triples", ["at=9"]),
        ("shapes.py:engine", ["at=9"]),
        ("shapes:Cutter.cut", ["at=9"]),
        ("shapes.py:Cutter.cut_at", ["at=5", "shapes.py:Cutter.cut_at.extra=4"]),
        ("shapes:Cutter._segment", ["at=9", "anything=1"]),
    ],
)
def test_functions_and_methods_need_no_packaging(cli, jsonl, name, settings):
    Path("shapes.py").write_text(SHAPES)
    segments = [{"text": "Plan it.", "label": "Planning"}, {"text": "Do it.", "label": "Fact"}]
    jsonl("gold.jsonl", {"id": "a", "text": "Plan it. Do it.", "segments": segments})
    flags = [word for setting in settings for word in ("--set", setting)]
    [row] = cli("run", "-s", name, "-b", "gold.jsonl", "--tolerance", 0, "--json", *flags).json
    assert row["metrics"]["boundary_f1"] == 1
    assert row["metrics"]["label_accuracy"] == (1 if "triples" in name else None)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: sys.exit("bye"), "bye"),
        (lambda: None, "got NoneType"),
        (lambda: ["ba", "d"], "whole numbers"),
        (lambda: [(0, 1.5)], "whole numbers"),
        (lambda: [(0, 4)], "outside"),
        (lambda: [(0, 2), (1, 3)], "overlaps"),
        (lambda: [(0, 3, "Musing")], "not in the rf schema"),
        (lambda: ([(0, 3)], []), "1 offsets but 0 labels"),
    ],
)
def test_a_bad_answer_fails_only_its_trace(answer, cause):
    spec = function_segmenter("x", lambda text: answer() if text == "bad" else [(0, 2)], schema=RF)
    before, bad, after = Runner(spec).predict(Trace(text, text) for text in ("ok", "bad", "ok"))
    assert before.segments == after.segments == [Segment(0, 2)]
    assert cause in bad.error


@pytest.mark.parametrize(
    "name", ["punctuation", "paragraph", "random", "whole", "sentence", "clause", "markers"]
)
def test_the_baselines_conform(name):
    assert_conforms(name)


def stateful():
    calls = []
    return lambda text: calls.append(0) or [(0, len(text), str(len(calls)))]


class Batchwise(Segmenter):
    def segment(self, traces):
        return [[Segment(0, len(trace.text), str(len(traces)))] for trace in traces]


@pytest.mark.parametrize(
    ("spec", "check"),
    [
        (function_segmenter("x", lambda text: [(0, len(text) // 2)]), "tiling"),
        (
            function_segmenter("x", lambda text: [(0, len(text), "Hm")], schema=RF),
            "labels within the schema",
        ),
        (function_segmenter("x", lambda text: [(0, len(text), text[0])]), "empty text"),
        (function_segmenter("x", lambda text: [(0, len(text.encode()))]), "non-ASCII text"),
        (function_segmenter("x", lambda text: [(0, len(text[:4096]))]), "long trace"),
        (function_segmenter("x", stateful()), "determinism"),
        (SegmenterSpec("x", lambda *_: Batchwise()), "batch independence"),
    ],
)
def test_verify_finds_each_kind_of_fault(spec, check):
    assert verify(spec)[check]
    with pytest.raises(AssertionError, match=check):
        assert_conforms(spec)


def test_verify_exit_codes(cli):
    Path("half.py").write_text("def cut(text): return [(0, len(text) // 2)]")
    assert (cli("verify", "whole").code, cli("verify", "half.py:cut").code) == (0, 1)
