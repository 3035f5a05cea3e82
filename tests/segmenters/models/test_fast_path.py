"""Whatever a model is, its outputs are those of its own forward call."""

import numpy as np
import pytest
import torch
from compressed_tensors.compressors import ModelCompressor
from compressed_tensors.quantization import QuantizationConfig, apply_quantization_config
from compressed_tensors.quantization.utils import calculate_qparams
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from rtseg_bench import Context, Trace
from rtseg_segmenters.models import batches, embeddings, nli, onednn
from rtseg_segmenters.models.causal import attention, language_model
from rtseg_segmenters.models.causal.language_model import LanguageModel
from rtseg_segmenters.models.causal.rolling import RollingPass
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.options import ModelOptions
from tests.tiny_models import own_surprisal

SCHEMES = ["FP8_DYNAMIC", "W4A16"]
TEXTS = ["So x = 4.", "So y = 5.", "Wait, no.", "Let me check that."]
TRACE = Trace("t", " ".join(TEXTS))


@pytest.fixture(autouse=True)
def log_everything(caplog):
    caplog.set_level("INFO", "rtseg_bench")


def resolve(folder, dtype="float32"):
    return Checkpoint.resolve(ModelOptions(model_name=str(folder), dtype=dtype), Context())


def quantised(auto_class, source, scheme, folder):
    """A real compressed-tensors checkpoint, with scales from each group's range."""
    model = auto_class.from_pretrained(source)
    config = QuantizationConfig(config_groups={scheme: ["Linear"]}, ignore=["lm_head"])
    for group in config.config_groups.values():
        if group.weights.group_size:
            group.weights.group_size = 16
    apply_quantization_config(model, config)
    for layer in model.modules():
        if hasattr(layer, "weight_scale"):
            groups = layer.weight.data.view(*layer.weight_scale.shape, -1)
            settings = layer.quantization_scheme.weights
            layer.weight_scale.data, _ = calculate_qparams(
                groups.amin(-1), groups.amax(-1), settings
            )
    compressor = ModelCompressor.from_pretrained_model(model)
    compressor.compress_model(model)
    model.save_pretrained(folder)
    compressor.update_config(folder)
    AutoTokenizer.from_pretrained(source).save_pretrained(folder)
    return folder


def assert_own_surprisal(folder):
    encoder, model = language_model.load(resolve(folder))
    tokens = encoder.encode(TRACE, "Read.", None)
    expected = own_surprisal(AutoModelForCausalLM.from_pretrained(folder), tokens)
    np.testing.assert_allclose(model.signals([tokens], 20)[0]["surprisal"], expected, atol=3e-4)


@torch.no_grad()
def assert_own_entailment(folder):
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    tokenizer, pairs = AutoTokenizer.from_pretrained(folder), [(text, "A plan.") for text in TEXTS]
    expected = [model(**tokenizer(*pair, return_tensors="pt")).logits[0, 2] for pair in pairs]
    found, _ = nli.load(resolve(folder)).score(pairs, "float32")
    np.testing.assert_allclose(found[:, nli.ENTAILMENT], expected, atol=1e-4)


@torch.no_grad()
def assert_own_embeddings(folder):
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    means = torch.cat([model(**tokenizer(t, return_tensors="pt"))[0].mean(1) for t in TEXTS])
    found, _ = embeddings.load(resolve(folder)).embed(TEXTS)
    np.testing.assert_allclose(found, means / means.norm(dim=1, keepdim=True), atol=1e-5)


@pytest.fixture
def new_encoder(tiny_nli):
    def build():
        folder = tiny_nli("roberta")
        AutoModel.from_pretrained(folder).save_pretrained(folder)
        return folder

    return build


@pytest.fixture(params=["rolling", "overlapping", "nli", "embeddings"])
def kind(request, new_folder, tiny_nli, new_encoder):
    """How to load such a model, a new folder with one, and the check of its outputs."""
    auto_class, build, check = {
        "rolling": (AutoModelForCausalLM, new_folder, assert_own_surprisal),
        "overlapping": (AutoModelForCausalLM, lambda: new_folder("granite"), assert_own_surprisal),
        "nli": (AutoModelForSequenceClassification, tiny_nli, assert_own_entailment),
        "embeddings": (AutoModel, new_encoder, assert_own_embeddings),
    }[request.param]
    return auto_class, build(), check


@pytest.mark.parametrize("scheme", SCHEMES)
def test_quantised_checkpoints_give_their_own_values(kind, scheme, tmp_path):
    auto_class, folder, check = kind
    check(quantised(auto_class, folder, scheme, tmp_path))


def test_a_quantised_model_that_spills_to_disk(new_folder, tmp_path, caplog):
    found = resolve(quantised(AutoModelForCausalLM, new_folder(), "W4A16", tmp_path))
    encoder, whole = language_model.load(found)
    spilt = found.load_model(AutoModelForCausalLM, max_memory={"cpu": 125_000})
    assert "disk in float32" in caplog.text
    tokens = [encoder.encode(TRACE, "Read.", None)]
    np.testing.assert_allclose(
        *(each.signals(tokens, 20)[0]["surprisal"] for each in (LanguageModel(spilt), whole)),
        atol=3e-4,
    )


def test_a_plain_model_keeps_its_fast_paths(kind, caplog):
    _, folder, check = kind
    check(folder)
    assert "model without" not in caplog.text


@pytest.mark.parametrize("fault", ["missing operator", "raises", "wrong values"])
def test_packed_weights_are_dropped_if_they_fail(kind, fault, monkeypatch, caplog):
    _, folder, check = kind
    forward = onednn._forward
    if fault == "missing operator":
        monkeypatch.setattr(torch.ops, "mkldnn", object())
    elif fault == "raises":
        monkeypatch.setattr(onednn, "_forward", lambda *_: 1 / 0)
    else:
        monkeypatch.setattr(onednn, "_forward", lambda *args: forward(*args) * 1.05)
    check(folder)
    assert "packed weights" in caplog.text


@pytest.mark.parametrize("kernel", [lambda query, *_: query, lambda *_: 1 / 0])
def test_the_rolling_cache_is_dropped_if_it_fails(new_folder, kernel, monkeypatch, caplog):
    monkeypatch.setattr(attention, "_by_products", kernel)
    assert_own_surprisal(new_folder())
    assert "without the rolling cache" in caplog.text


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_hook_that_the_rolling_cache_would_skip_is_noticed(new_model, dtype, caplog):
    LanguageModel(new_model().to(dtype))
    assert "model without" not in caplog.text
    model = new_model().to(dtype)
    model.register_forward_hook(lambda _, inputs, output: type(output)(logits=2 * output.logits))
    LanguageModel(model)
    assert "without the rolling cache" in caplog.text


def test_padding_that_changes_the_outputs_is_not_used(tiny_nli, monkeypatch, caplog):
    for module in (batches, nli):
        monkeypatch.setattr(module, "pads", lambda device: True)
    folder = tiny_nli("roberta")
    AutoTokenizer.from_pretrained(folder, padding_side="left").save_pretrained(folder)
    assert_own_entailment(folder)
    assert "without batching" in caplog.text


def test_lack_of_memory_does_not_choose_the_path(new_model, monkeypatch):
    def exhausted(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(RollingPass, "states", exhausted)
    with pytest.raises(torch.OutOfMemoryError):
        LanguageModel(new_model())


def test_half_an_emoji_is_read(tiny_bart, new_encoder):
    texts = ["a \ud83d", "a \ufffd"]
    logits, _ = nli.load(resolve(tiny_bart)).score([(text, text) for text in texts], "float32")
    vectors, _ = embeddings.load(resolve(new_encoder())).embed(texts)
    np.testing.assert_allclose(*logits, atol=1e-5)
    np.testing.assert_allclose(*vectors, atol=1e-5)
