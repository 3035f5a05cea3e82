"""The Hugging Face pipeline is the reference."""

import numpy as np
import pytest

from benchmarks.parity.zero_shot import MODELS, compare, random_units, reference_pipeline
from benchmarks.speed.zero_shot import random_weight_rows
from rtseg_bench import RF, Context
from rtseg_segmenters.models import batches, devices, nli
from rtseg_segmenters.zero_shot.options import ZeroShotOptions
from rtseg_segmenters.zero_shot.segmenter import ZeroShotSegmenter

AWKWARD = ["a </s> b", "a 12345 b", "<pad> <s>", "Zoé 🙂", "{0} {}", "x", "long " * 60]


@pytest.mark.parametrize("model", MODELS)
def test_real_models_give_the_pipelines_labels(model):
    units = ["Let me check.", "So x = 4.", "Say </s> [SEP] ends it.", "Wait, no."]
    parity = compare(ZeroShotOptions(model_name=model, labels=RF.labels), units)
    assert parity.same_label == len(units)
    assert parity.worst_rounding < parity.margin


@pytest.mark.parametrize("padded", [False, True], ids=["as on a CPU", "as on a GPU"])
@pytest.mark.parametrize("family", ["bart", "roberta", "deberta-v2", "llama"])
def test_float32_logits_are_the_pipelines(tiny_nli, monkeypatch, family, padded):
    for module in (batches, nli):
        monkeypatch.setattr(module, "pads", lambda device: padded)
    labels = ["a, b", "{x}", "set {}", "Plan"]
    model = tiny_nli(family, classes=("neutral", "ENTAILMENT", "contradiction"))
    options = ZeroShotOptions(model_name=model, labels=labels, dtype="float32")
    segmenter = ZeroShotSegmenter(options, Context())

    logits, truncated = segmenter.scorer.table(AWKWARD, segmenter.hypotheses, "float32")

    answers = reference_pipeline(options)(AWKWARD, labels)
    expected = [[a["scores"][a["labels"].index(label)] for label in labels] for a in answers]
    softmax = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(softmax, expected, atol=1e-4)
    assert truncated.tolist() == [unit.startswith("long") for unit in AWKWARD]
    given = [label.probability for label in segmenter.classify(AWKWARD)]
    np.testing.assert_allclose(given, np.max(expected, axis=1), atol=1e-4)


def test_rescoring_undoes_the_first_passs_mistakes(tiny_nli):
    def blur(model):
        # So large a bias leaves bfloat16 too few bits to tell the labels apart.
        model.classification_head.out_proj.bias += 30

    options = ZeroShotOptions(model_name=tiny_nli(change=blur), dtype="bfloat16")
    units = random_units("starter-rf", 25)
    exact = [answer["labels"][0] for answer in reference_pipeline(options)(units, options.labels)]
    segmenter = ZeroShotSegmenter(options, Context())

    rough, _ = segmenter.scorer.table(units, segmenter.hypotheses, "bfloat16")

    assert [options.labels[index] for index in rough.argmax(axis=1)] != exact
    assert segmenter.classify(units) == exact


def test_only_models_with_a_measured_margin_default_to_a_short_type(tiny_bart, monkeypatch):
    monkeypatch.setattr(devices, "best_dtype", lambda *_: "bfloat16")
    choices = [{}, {"model_name": tiny_bart}, {"model_name": tiny_bart, "dtype": "bfloat16"}]
    found = [ZeroShotSegmenter(ZeroShotOptions(**each), Context()).model.dtype for each in choices]
    assert found == ["bfloat16", "float32", "bfloat16"]


def test_the_gpu_benchmark_runs_at_a_tiny_shape():
    shape = {"d_model": 16, "vocab_size": 2000, "encoder_layers": 1, "decoder_layers": 1}
    rows = random_weight_rows("cpu", units=10, pipeline_units=2, **shape)
    assert {(row.labels, row.dtype) for row in rows} >= {("rf", "float32"), ("ta", "float32")}
    for row in rows:
        assert row.speedup == pytest.approx(row.units_per_second / row.pipeline_units_per_second)
        assert (row.rescored_pairs > 0) == (row.dtype != "float32")
