"""Whatever a plug-in does with its batch, a trace gets its own answer or a failure."""

import json
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from rtseg_bench import (
    InputError,
    Runner,
    Segmenter,
    SegmenterSpec,
    Trace,
    function_segmenter,
    load_benchmark,
)
from rtseg_segmenters import RTSeg
from rtseg_segmenters.rules.plugin import punctuation

TRACES = [gold.trace for gold in load_benchmark("starter-rf").traces]


class SortsInPlace(Segmenter):
    def segment(self, traces):
        traces.sort(key=lambda trace: len(trace.text))
        return [punctuation(trace.text) for trace in traces]


class SortsAndRestores(Segmenter):
    def segment(self, traces):
        order = list(traces)
        traces.sort(key=lambda trace: len(trace.text))
        return [punctuation(trace.text) for trace in order]


class Pops(Segmenter):
    def segment(self, traces):
        return [punctuation(traces.pop().text) for _ in range(len(traces))]


@pytest.mark.parametrize("kind", [SortsInPlace, SortsAndRestores, Pops])
def test_changing_the_batch_mixes_no_traces_up(kind):
    assert Runner(SegmenterSpec("x", lambda *_: kind())).predict(TRACES) == Runner(
        "punctuation"
    ).predict(TRACES)


def test_one_failure_costs_no_second_call():
    calls = []

    def cut(text):
        calls.append(text)
        return [(0, 1 // (text != "b"))]

    class Returns(Segmenter):
        def segment(self, traces):
            calls.extend(trace.text for trace in traces)
            return [TimeoutError() if t.text == "b" else [(0, 1)] for t in traces]

    for spec in (function_segmenter("f", cut), SegmenterSpec("c", lambda *_: Returns())):
        calls.clear()
        found = Runner(spec).predict(Trace(text, text) for text in "abc")
        assert ([each.error is None for each in found], calls) == ([True, False, True], [*"abc"])


@pytest.mark.parametrize("answer", [[], [(0, 0)], ([], [])])
def test_an_empty_answer_is_a_failure_unless_the_text_is_blank(answer):
    text, blank = Runner(function_segmenter("f", lambda _: answer)).predict(
        [Trace("a", "Go."), Trace("b", " ")]
    )
    assert (text.error, blank.error) == ("it gave no segment", None)


def test_an_exit_inside_a_returned_generator_fails_the_trace():
    class Exits(Segmenter):
        def segment(self, traces):
            return [(sys.exit(0) for _ in "x") for _ in traces]

    for spec in (
        SegmenterSpec("c", lambda *_: Exits()),
        function_segmenter("f", lambda _: (sys.exit(0) for _ in "x")),
    ):
        assert all("SystemExit" in each.error for each in Runner(spec).predict(TRACES[:2]))


def test_a_child_process_cannot_write_into_the_json(process, tmp_path):
    (tmp_path / "loud.py").write_text(
        "import os\nos.system('echo importing')\n"
        "def cut(text):\n    os.system('echo cutting')\n    return [(0, len(text))]"
    )
    done = process("run", "-s", "loud.py:cut", "--limit", 1, "--json")
    assert len(json.loads(done.stdout)) == 2
    assert "importing" in done.stderr and "cutting" in done.stderr


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("return {}[text]", "KeyError"),
        ("return [text]", "whole numbers"),
        ("return [(0, len(text), text)]", ""),
        ("return [(0, len(text), text[:60])]", ""),
    ],
)
def test_no_trace_text_reaches_a_result(cli, body, shown):
    Path("f.py").write_text(f"import json\n\ndef cut(text):\n    {body}")
    done = cli("run", "-s", "f.py:cut", "-b", "starter-rf", "--limit", 1)
    [saved] = [path.read_text() for path in Path("results").rglob("*") if path.is_file()]
    assert shown in done.err and TRACES[0].text[:20] not in saved
    if shown == "KeyError":
        assert TRACES[0].text[:20] in done.err
        assert "KeyError (f.py, line 4)" in saved and "(f.py, line 4)" in done.err


def test_an_exception_names_the_plug_ins_line_and_not_a_librarys(cli):
    Path("f.py").write_text("import json\ndef cut(text):\n    return json.loads(text)")
    Path("g.py").write_text("x = 1\nimport absent_module")
    assert "(f.py, line 3)" in cli("run", "-s", "f.py:cut").err
    assert "(g.py, line 2)" in cli("run", "-s", "g.py:cut").err


def test_a_function_gets_the_question(cli):
    Path("f.py").write_text(
        "def cut(text, question=None): return [(0, len(text), question)]\n"
        "class Cutter:\n    def cut(self, text, *, question): return cut(text, question)"
    )
    for name in ("f.py:cut", "f.py:Cutter.cut"):
        assert RTSeg(name)("Go.", question="Why?").labels == ["Why?"]


def split_at(text, at: int):
    return [(0, at), (at, len(text))]


def test_rtseg_takes_required_options_when_built_or_called():
    spec = function_segmenter("split", split_at)
    assert RTSeg(spec, at=1)("Go.").steps == RTSeg(spec)("Go.", at=1).steps == ["G", "o."]
    with pytest.raises(InputError, match="split needs the option at"):
        RTSeg(spec)("Go.")


@pytest.mark.parametrize(
    "segmenter",
    [
        lambda: RTSeg("lexical-ta"),
        lambda: RTSeg("random", rate=1),
        lambda: RTSeg(function_segmenter("p", punctuation)),
    ],
)
def test_rtseg_pickles_the_same_before_and_after_use(segmenter):
    segmenter = segmenter()
    before, expected = pickle.dumps(segmenter), segmenter(TRACES[0].text)
    assert pickle.dumps(segmenter) == before
    with ProcessPoolExecutor(1) as pool:
        assert pool.submit(segmenter, TRACES[0].text).result() == expected
