"""Entailment logits of (premise, hypothesis) pairs."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from rtseg_bench import InputError, pretrained
from rtseg_segmenters.models.batches import SAMPLES, BatchRunner, pads, token_limit
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.onednn import pack_linear_layers

Pair = tuple[str, str]


class NliModel:
    """Takes over a float32 sequence classifier, to run it in float32 and in `fast_dtype`."""

    def __init__(self, model: Any, tokenizer: Any, fast_dtype: str) -> None:
        self.model = model
        self.tokenizer = tokenizer
        self.limit = token_limit(tokenizer, model.config)
        self.entailment = _entailment_index(model.config)
        model.config.use_cache = False
        if getattr(model.config, "pad_token_id", None) is None:
            # Decoder-only classifiers refuse a batch until they know what padding looks like.
            model.config.pad_token_id = (
                -1 if tokenizer.pad_token is None else tokenizer.pad_token_id
            )
        dtypes = {"float32", fast_dtype}
        self._runner = BatchRunner(
            lambda batch: model(**batch).logits,
            model,
            tokenizer,
            tokenizer(list(SAMPLES), ["Yes."] * len(SAMPLES)),
            dtypes,
            lambda: _speed_up(model, dtypes),
        )

    def score(self, pairs: Sequence[Pair], dtype: str) -> tuple[np.ndarray, list[bool]]:
        """Each pair's entailment logit, and whether its premise was cut to fit the model."""
        pairs = [(pretrained.encodable(one), pretrained.encodable(other)) for one, other in pairs]
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        encoded = self.tokenizer(premises, hypotheses, verbose=False)
        truncated = [len(ids) > self.limit for ids in encoded["input_ids"]]
        for row in np.flatnonzero(truncated).tolist():
            for name, values in self._cut_to_fit(*pairs[row]).items():
                encoded[name][row] = values
        return self._runner.run(encoded, dtype)[:, self.entailment], truncated

    def _cut_to_fit(self, premise: str, hypothesis: str) -> Any:
        if len(self.tokenizer("", hypothesis, verbose=False)["input_ids"]) >= self.limit:
            raise InputError(
                f"the hypothesis {hypothesis[:40]!r}... leaves no room for a unit within the"
                f" model's {self.limit} tokens"
            )
        return self.tokenizer(premise, hypothesis, truncation="only_first", max_length=self.limit)


@lru_cache(maxsize=1)
def load(checkpoint: Checkpoint) -> NliModel:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = checkpoint.load_model(AutoModelForSequenceClassification, dtype=torch.float32)
    return NliModel(model, checkpoint.load(AutoTokenizer), checkpoint.dtype)


def _entailment_index(config: Any) -> int:
    for index, name in config.id2label.items():
        if name.lower().startswith("entail"):
            return int(index)
    raise InputError(
        f"{config.name_or_path} is not an NLI model: its config names no entailment class, only"
        f" {', '.join(config.id2label.values())}"
    )


def _speed_up(model: Any, dtypes: set[str]) -> ExitStack:
    with pack_linear_layers(model, {getattr(torch, dtype) for dtype in dtypes}) as undo:
        if model.config.model_type == "bart" and not pads(model.device):
            # BART classifies from the last position of an unpadded row, so drop the others early.
            layer = model.model.decoder.layers[-1]
            norm = layer.self_attn_layer_norm
            undo.push(norm.register_forward_hook(lambda _, inputs, out: out[:, -1:]))
            undo.push(layer.register_forward_hook(lambda _, inputs, out: out.expand_as(inputs[0])))
        return undo.pop_all()
