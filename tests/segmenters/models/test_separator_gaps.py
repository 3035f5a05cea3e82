import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from rtseg_bench import Context, Trace, pretrained
from rtseg_segmenters.models.causal.language_model import load
from rtseg_segmenters.models.causal.options import ReaderOptions
from rtseg_segmenters.models.causal.reader import Reader
from rtseg_segmenters.models.causal.tokens import Encoder
from rtseg_segmenters.models.checkpoint import Checkpoint

TRACE = Trace("t", "Step 1: halve it. Then add √4.\n\nStep 2: check.", "Why?")


@torch.no_grad()
def test_gaps_are_the_models_own_and_come_from_the_same_pass(llama):
    options, context = ReaderOptions(model_name=llama, dtype="float32"), Context()
    [signals] = Reader(options, context).signals([TRACE])
    misses = context.cache.misses
    [(ends, gaps)] = Reader(options, context).separator_gaps([TRACE])
    assert (context.cache.misses, ends.tolist()) == (misses, signals.ends.tolist())

    tokens = load(Checkpoint.resolve(options, context))[0].encode(TRACE, options.system_prompt, 512)
    ids = torch.tensor([[*tokens.prompt, *tokens.trace]])
    logits = AutoModelForCausalLM.from_pretrained(llama)(ids).logits[0, len(tokens.prompt) - 1 : -1]
    expected = [
        max(row[separator] for separator in tokens.separators) - row[true]
        for row, true in zip(logits.log_softmax(-1), tokens.trace, strict=True)
    ]
    np.testing.assert_allclose(gaps, expected, atol=3e-4)


@pytest.mark.parametrize(
    ("name", "expected"),
    [(pretrained.DEFAULT_MODEL, ["Step", "ĠStep"]), ("google-t5/t5-small", ["▁Step", "▁Step"])],
)
def test_the_separators_are_the_tokens_that_spell_step(name, expected):
    tokenizer = pretrained.from_pretrained(AutoTokenizer, name)
    separators = Encoder(tokenizer, 512).encode(TRACE, "", None).separators
    assert tokenizer.convert_ids_to_tokens(separators) == expected
