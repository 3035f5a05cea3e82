import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from rtseg_bench import Context, InputError
from rtseg_segmenters.models import nli
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.options import ModelOptions

PAIRS = [("It is 4.", "So it is even."), ("A cat.", "No."), ("It is 5.", "So it is even.")]


def logits(folder, pairs=PAIRS, **settings):
    checkpoint = Checkpoint.resolve(ModelOptions(model_name=folder, dtype="float32"), Context())
    return nli.cached_logits(checkpoint, Context(), pairs, "float32", **settings)


@torch.no_grad()
def own_logits(folder, pairs=PAIRS, **settings):
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encoded = [tokenizer(*pair, return_tensors="pt", **settings) for pair in pairs]
    return torch.cat([model(**each).logits for each in encoded]).numpy()


def test_the_columns_do_not_depend_on_the_models_order(tiny_nli):
    folder = tiny_nli(classes=("NEUTRAL", "contradiction", "Entailment"))
    np.testing.assert_allclose(logits(folder)[0], own_logits(folder)[:, [2, 0, 1]], atol=1e-4)


def test_a_model_with_two_classes_is_never_neutral(tiny_nli):
    folder = tiny_nli(classes=("entailment", "not_entailment"))
    found, _ = logits(folder)
    np.testing.assert_allclose(found[:, [nli.ENTAILMENT, nli.OTHER]], own_logits(folder), atol=1e-4)
    assert (found[:, nli.NEUTRAL] == -np.inf).all()


def test_a_long_hypothesis_is_cut_only_if_asked(tiny_bart):
    pairs = [("Short.", "Long. " * 50)]
    with pytest.raises(InputError, match="leaves no room"):
        logits(tiny_bart, pairs)
    found, truncated = logits(tiny_bart, pairs, cut_either=True)
    expected = own_logits(tiny_bart, pairs, truncation=True)[:, ::-1]
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert truncated.tolist() == [True]


def test_remembered_positions_change_no_logit():
    name = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
    np.testing.assert_allclose(logits(name)[0], own_logits(name), atol=1e-3)
