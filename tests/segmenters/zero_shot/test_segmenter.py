from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.parity.zero_shot import reference_pipeline
from rtseg_bench import GENERIC, InputError, OutputCache, Runner, Trace, load_benchmark
from rtseg_segmenters.models import nli
from rtseg_segmenters.units import base_units
from rtseg_segmenters.zero_shot import scorer
from rtseg_segmenters.zero_shot.reference import REFERENCE_UNITS

TEXT = "Plan it. Do it, and then check it.\n\nSo x = 4. Wait, no. Is it 5? Yes. Done."
TRACE = Trace("t", TEXT)


@pytest.fixture
def runner(tiny_bart):
    def build(name="zeroshot", cache=None, **options):
        return Runner(name, {"model_name": tiny_bart, "dtype": "bfloat16"} | options, cache)

    return build


@pytest.fixture
def forbid_loading(monkeypatch):
    return lambda: monkeypatch.setattr(nli, "load", lambda _: pytest.fail("loaded weights"))


@pytest.mark.parametrize("unit", ["sent", "clause"])
def test_neighbours_with_one_label_merge(runner, unit):
    engine = runner(labels="a,b", seg_base_unit=unit, hypothesis_template="It is {}!")
    spans = base_units(TEXT, unit)
    texts = [TEXT[start:end].strip() for start, end in spans]
    answers = reference_pipeline(engine.options)(texts, "a,b", hypothesis_template="It is {}!")
    labelled = zip(spans, (answer["labels"][0] for answer in answers), strict=True)
    runs = [list(run) for _, run in groupby(labelled, key=lambda pair: pair[1])]
    assert 1 < len(runs) < len(spans)

    [segments] = engine.segmenter.segment([TRACE])

    assert [s[:3] for s in segments] == [(r[0][0][0], r[-1][0][1], r[0][1]) for r in runs]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(text=st.lists(st.sampled_from([*" \n.$é", "</s>", "So it. "]), max_size=20).map("".join))
def test_segments_tile_any_text(tiny_bart, text):
    engine = Runner("zeroshot", {"model_name": tiny_bart, "labels": "a,b"})
    [segments] = engine.segmenter.segment([Trace("t", text)])
    assert "".join(text[s.start : s.end] for s in segments) == text
    assert all(left.label != right.label for left, right in pairwise(segments))
    assert all(bool(s.label) == bool(text.strip()) for s in segments)


def test_a_result_depends_on_neither_the_batch_nor_the_cache(runner):
    traces = [TRACE, Trace("blank", " "), load_benchmark("starter-rf").traces[0].trace]
    alone = [runner(labels="a,b,c").predict([trace])[0] for trace in traces]
    assert not any(prediction.error for prediction in alone)
    cache = OutputCache()
    runner(cache=cache, labels="b,c,d", dtype="float32").predict(traces)
    assert runner(cache=cache, labels="a,b,c").predict(traces[::-1]) == alone[::-1]


def test_a_repeated_run_loads_no_weights_and_still_counts_cut_units(
    runner, tmp_path, forbid_loading
):
    long = "Word " * 40 + "end. "
    traces = [Trace("t", f"Short. {long}{long}")]
    first, second = (runner(cache=OutputCache(tmp_path / "cache")) for _ in range(2))
    [fresh] = first.stream(traces)
    forbid_loading()
    [repeated] = second.stream(traces)
    assert repeated.predictions == fresh.predictions
    assert repeated.usage.counts == fresh.usage.counts == {"truncated_units": 2}


def test_the_generic_labels_are_free_after_the_rf_ones(runner, forbid_loading):
    cache = OutputCache()
    runner("zeroshot-rf", cache, dtype="float32").predict([TRACE])
    forbid_loading()
    generic = runner("zeroshot", cache, dtype="float32")
    assert GENERIC.fits(segment.label for segment in generic.segmenter.segment([TRACE])[0])


def test_the_weights_load_once_and_quietly(tiny_nli, capfd):
    model = tiny_nli()
    capfd.readouterr()
    before = nli.load.cache_info().misses
    for name in ("zeroshot-rf", "zeroshot-ta"):
        Runner(name, {"model_name": model}).segmenter.segment([Trace("t", "x" * 500)])
    assert nli.load.cache_info().misses == before + 1
    assert capfd.readouterr() == ("", "")


def test_a_prior_is_subtracted(runner):
    [segments] = runner(priors={"fact": -100}).segmenter.segment([TRACE])
    assert [segment[:3] for segment in segments] == [(0, len(TEXT), "Fact")]


def test_centred_priors_are_the_mean_logits_on_the_reference_units(runner):
    engine = runner(labels="a,b,c", priors="centred")
    answers = reference_pipeline(engine.options)(list(REFERENCE_UNITS), "a,b,c")
    logs = np.log([[a["scores"][a["labels"].index(label)] for label in "abc"] for a in answers])
    expected = ["abc"[index] for index in (logs - logs.mean(axis=0)).argmax(axis=1)]
    assert engine.segmenter.classify(REFERENCE_UNITS) == expected


@pytest.mark.parametrize(
    ("name", "options", "schema"),
    [
        ("zeroshot", {}, "generic"),
        ("zeroshot-rf", {}, "rf"),
        ("zeroshot-ta", {}, "ta"),
        ("zeroshot-rf-calibrated", {"priors": None}, "rf"),
        ("zeroshot", {"labels": "self_checking, problem setup"}, "ta"),
        ("zeroshot-rf", {"labels": "Guess, Check"}, "custom"),
    ],
)
def test_the_schema_follows_the_labels(runner, name, options, schema):
    assert runner(name, **options).schema.name == schema


def test_an_overflow_in_float16_is_scored_again(tiny_nli):
    def inflate(model):
        model.classification_head.out_proj.weight *= 1e6

    model = tiny_nli(change=inflate)
    short, exact = (
        Runner("zeroshot", {"model_name": model, "dtype": dtype}).segmenter
        for dtype in ("float16", "float32")
    )
    assert not np.isfinite(short.scorer.table(["Yes."], short.hypotheses, "float16")[0]).all()
    assert short.segment([TRACE]) == exact.segment([TRACE])


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ({"classes": ("sad", "glad")}, {}, "not an NLI model"),
        ({"change": lambda m: m.classification_head.dense.bias.fill_(np.nan)}, {}, "not finite"),
        ({}, {"descriptions": {"Fact": "x" * 200}}, "leaves no room"),
    ],
)
def test_a_model_that_cannot_answer_ends_the_run(tiny_nli, model, options, message):
    with pytest.raises(InputError, match=message):
        Runner("zeroshot", {"model_name": tiny_nli(**model)} | options).predict([TRACE])


def test_only_rows_with_several_contenders_are_near_ties():
    scores = np.array([[1.0, 0.95, 0.0], [1.0, 0.5, 0.0], [np.nan, 0.5, 0.0]])
    assert scorer.near_ties(scores, 0.1).tolist() == [[1, 1, 0], [0, 0, 0], [1, 1, 1]]
