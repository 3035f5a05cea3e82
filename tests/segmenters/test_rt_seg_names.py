import pytest

import rtseg_segmenters as names
from rtseg_bench import InputError, Runner, Trace, boundaries
from rtseg_segmenters.rt_seg_names import resolve_engines

TEXT = "Take 4.\n\nIt is even. Wait, is it?\n\nSo it is."
ENGINES = [name for name in names.__all__ if name.startswith("RT") and name != "RTSeg"]


def run(*arguments, **settings):
    runner = Runner(*resolve_engines(*arguments), settings=settings)
    return runner.predict([Trace("t", TEXT)])[0].segments


@pytest.mark.parametrize("name", ENGINES)
def test_each_engine_is_a_segmenter_with_valid_options(name):
    source, options = resolve_engines(getattr(names, name))
    server = {"base_url": "http://127.0.0.1:1/v1", "model_name": "any"}  # Never called.
    assert Runner(source, options, settings=server).name == source


@pytest.mark.parametrize(
    ("aligner", "expected"),
    [
        (names.OffsetFusionMerge, [9, 21, 35]),
        (names.OffsetFusionFuzzy, [9, 21, 35]),
        (names.OffsetFusionIntersect, [35]),
        (names.OffsetFusionVoting, [35]),
        (names.OffsetFusionGraph, [9, 35]),
    ],
)
def test_aligners(aligner, expected):
    assert boundaries(TEXT, run([names.RTNewLine, names.RTRuleRegex], aligner)) == expected


def test_options_reach_every_engine_that_has_them(tiny_bart):
    engines = [names.RTZeroShotSeqClassificationRF, names.RTZeroShotSeqClassificationTA, "whole"]
    segments = run(engines, names.OffsetFusionMerge, "concat", model_name=tiny_bart)
    assert all(segment.label.count("+") == 1 for segment in segments)


def test_one_engine_is_not_fused():
    assert resolve_engines([names.RTNewLine], names.OffsetFusionGraph) == ("paragraph", {})
    assert resolve_engines(names.RTLLMArgument) == ("prompted", {"labels": "argument"})


@pytest.mark.parametrize("engines", [[], [3], None, {"title": "whole"}, ["whole", "line"]])
def test_bad_engines(engines):
    with pytest.raises(InputError, match="engines"):
        resolve_engines(engines)
