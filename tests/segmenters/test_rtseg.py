import copy
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rtseg_segmenters
from rtseg_bench import GENERIC, RF, TA, InputError, Runner, Trace, function_segmenter
from rtseg_segmenters import RTLLMEntropy, RTLLMSurprisal, RTLLMTopKShift, RTSeg
from rtseg_segmenters.models.checkpoint import Checkpoint


@pytest.mark.parametrize(
    ("engine", "options"),
    [
        (RTLLMSurprisal, {"window": 15, "quantile": 10}),
        (RTLLMEntropy, {"window": 30, "quantile": 10}),
        (RTLLMTopKShift, {"top_k": 20, "quantile": 90}),
    ],
)
def test_rt_seg_calls_give_the_plug_ins_segments(llama, traces, engine, options):
    options = options | {"system_prompt": "Read.", "model_name": llama, "max_kv_tokens": 512}
    segmentor = RTSeg(engines=engine, seg_base_unit="clause")
    for trace in ("Begin... Go on... Stop.", traces[0].text):
        offsets, labels = segmentor(trace, **options)
        [expected] = Runner(engine, options).predict([Trace("", trace)])
        assert offsets == [segment[:2] for segment in expected.segments]
        assert "".join(trace[s:e] for s, e in offsets) == trace
        assert labels == ["UNK"] * len(offsets)
    assert len(offsets) > 1


@pytest.mark.parametrize(("suffix", "schema"), [("", GENERIC), ("RF", RF), ("TA", TA)])
def test_zero_shot_engines_label(tiny_bart, suffix, schema):
    engine = getattr(rtseg_segmenters, f"RTZeroShotSeqClassification{suffix}")
    segmentor = RTSeg(engines=[engine], seg_base_unit="clause")
    offsets, labels = segmentor("We add them, so it is 4. Check.", model_name=tiny_bart)
    assert len(offsets) == len(labels) and set(labels) <= set(schema.labels)
    assert segmentor._latest.options.seg_base_unit == "clause"


def test_a_model_loads_once_and_options_end_with_their_call(new_folder, traces, monkeypatch):
    loads, load = [], Checkpoint.load_model
    monkeypatch.setattr(Checkpoint, "load_model", lambda *a: loads.append(1) or load(*a))
    segmentor = RTSeg(RTLLMSurprisal, model_name=new_folder(seed=3), cache=False)
    texts = [trace.text for trace in traces[:3]]
    first = segmentor(texts[0])
    assert len(segmentor(texts[1], quantile=90).steps) > len(segmentor(texts[1]).steps)
    assert len(segmentor(texts[0], max_tokens=9, tokenizer=new_folder()).steps) > len(first.steps)
    assert segmentor.batch(iter(texts)) == [first, *map(segmentor, texts[1:])]
    assert len(loads) == 1


def test_a_notebook_shows_the_text_as_text():
    result = RTSeg("sentence")("Is <b>it</b> so? Yes.")
    assert "&lt;b&gt;it" in result._repr_html_() and result._repr_html_().count("background") == 2
    assert copy.deepcopy(result).steps == ["Is <b>it</b> so? ", "Yes."]
    assert RTSeg("sentence")("") == ([], [])


def test_several_engines_are_fused_and_each_gets_the_options_that_it_has():
    text = "One. Two.\n\nThree. Four."
    union = RTSeg(
        ["random", rtseg_segmenters.RTNewLine], aligner=rtseg_segmenters.OffsetFusionMerge
    )
    assert union(text, rate=0) == RTSeg("paragraph")(text)
    assert union(text, rate=1) == RTSeg("punctuation")(text)
    with pytest.raises(InputError, match="did you mean 'rate'"):
        union(text, rates=1)


def test_faults_raise():
    with pytest.raises(RuntimeError, match="trace 1: ZeroDivisionError"):
        RTSeg(function_segmenter("f", lambda text: [(0, 1 // len(text))])).batch(["a", ""])
    for call in (
        lambda: RTSeg("random")("a", rates=1),
        lambda: RTSeg("random")(["a"]),
        lambda: RTSeg("random").batch("a"),
        lambda: RTSeg("random", seg_base_unit="word"),
        lambda: RTSeg(["random", "whole"]),
    ):
        with pytest.raises(InputError):
            call()


def test_rtseg_and_the_command_import_nothing_heavy():
    code = (
        "import atexit, sys, rtseg_segmenters, rtseg_bench.cli\n"
        "atexit.register(lambda: print({'torch', 'numpy', 'pyarrow', 'ray'} & set(sys.modules)))\n"
        "rtseg_bench.cli.main(['segment', '-s', 'sentence'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], input=b"Go.").endswith(b"set()\n")


def test_the_manuals_snippets_run(llama, monkeypatch, tmp_path):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    names = {}
    for snippet in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(snippet.replace("HuggingFaceTB/SmolLM2-135M-Instruct", llama), names)
    assert "".join(names["result"].steps) == names["trace"]
    assert len(names["frame"]) == 4
