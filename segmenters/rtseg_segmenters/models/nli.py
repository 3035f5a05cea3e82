"""An NLI model's logits for (premise, hypothesis) pairs."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rtseg_bench import Arrays, Context, InputError, digest, pretrained
from rtseg_segmenters.models.batches import SAMPLES, BatchRunner, pads, token_limit
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.onednn import pack_linear_layers

Pair = tuple[str, str]
ENTAILMENT, NEUTRAL, OTHER = range(3)


class NliModel:
    """Takes over a float32 sequence classifier, to run it in float32 and in `fast_dtype`."""

    def __init__(self, model: Any, tokenizer: Any, fast_dtype: str) -> None:
        self.model = model
        self.tokenizer = tokenizer
        self.limit = token_limit(tokenizer, model.config)
        self._classes = _classes(model.config)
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

    def score(
        self, pairs: Sequence[Pair], dtype: str, cut_either: bool = False
    ) -> tuple[np.ndarray, list[bool]]:
        """For each pair, its logits and whether it was cut to fit the model.

        Only the premise is cut, unless `cut_either` says that the hypothesis is trace text too.
        The columns are ENTAILMENT, NEUTRAL and OTHER; minus infinity for a class that it lacks.
        """
        pairs = [(pretrained.encodable(one), pretrained.encodable(other)) for one, other in pairs]
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        encoded = self.tokenizer(premises, hypotheses, verbose=False)
        truncated = [len(ids) > self.limit for ids in encoded["input_ids"]]
        for row in np.flatnonzero(truncated).tolist():
            for name, values in self._cut_to_fit(*pairs[row], cut_either).items():
                encoded[name][row] = values
        logits = self._runner.run(encoded, dtype)
        if dtype == "float32" and not np.isfinite(logits).all():
            raise InputError(f"{self.model.config.name_or_path} gives logits that are not finite")
        with np.errstate(invalid="ignore"):  # A short type may overflow; callers look for that.
            columns = [
                np.logaddexp.reduce(logits[:, self._classes == column], axis=1)
                for column in (ENTAILMENT, NEUTRAL, OTHER)
            ]
        return np.column_stack(columns), truncated

    def _cut_to_fit(self, premise: str, hypothesis: str, cut_either: bool) -> Any:
        if cut_either:
            return self.tokenizer(premise, hypothesis, truncation=True, max_length=self.limit)
        if len(self.tokenizer("", hypothesis, verbose=False)["input_ids"]) >= self.limit:
            raise InputError(
                f"the hypothesis {hypothesis[:40]!r}... leaves no room for a unit within the"
                f" model's {self.limit} tokens"
            )
        return self.tokenizer(premise, hypothesis, truncation="only_first", max_length=self.limit)


def cached_logits(
    checkpoint: Checkpoint,
    context: Context,
    pairs: Sequence[Pair],
    dtype: str,
    cut_either: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """As `NliModel.score`, but loads the model only for pairs that the cache lacks."""

    def compute(missing: Sequence[Pair]) -> list[Arrays]:
        with context.loading():
            model = load(checkpoint)
        return [{"pair": row} for row in np.column_stack(model.score(missing, dtype, cut_either))]

    model_key = digest("nli", replace(checkpoint, dtype=dtype).key, cut_either)
    entries = context.cache.fetch([digest(model_key, *pair) for pair in pairs], pairs, compute)
    rows = np.array([entry["pair"] for entry in entries]).reshape(-1, 4)
    return rows[:, :3], rows[:, 3] > 0


@lru_cache(maxsize=1)
def load(checkpoint: Checkpoint) -> NliModel:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = checkpoint.load_model(AutoModelForSequenceClassification, dtype=torch.float32)
    return NliModel(model, checkpoint.load(AutoTokenizer), checkpoint.dtype)


def _classes(config: Any) -> np.ndarray:
    """The column of each of the model's own classes."""
    columns = np.full(len(config.id2label), OTHER)
    for column, prefix in ((ENTAILMENT, "entail"), (NEUTRAL, "neutral")):
        named = [int(i) for i, name in config.id2label.items() if name.lower().startswith(prefix)]
        columns[named[:1]] = column
    if ENTAILMENT in columns:
        return columns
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
        if model.config.model_type == "deberta-v2" and not pads(model.device):
            # Every call projects the same table of relative positions: half of a short pair's work.
            for layer in model.deberta.encoder.layer:
                attention = layer.attention.self
                rows = 2 * getattr(attention, "pos_ebd_size", 0)
                for projection in (attention.query_proj, attention.key_proj):
                    undo.callback(setattr, projection, "forward", projection.forward)
                    projection.forward = _remembering(projection.forward, rows)
        return undo.pop_all()


def _remembering(forward: Callable[[Tensor], Tensor], rows: int) -> Callable[[Tensor], Tensor]:
    """Keeps the output for the latest input of that many rows, with and without autocast."""
    latest: dict[bool, tuple[Tensor, Tensor]] = {}

    def call(inputs: Tensor) -> Tensor:
        if inputs.shape[:2] != (1, rows):
            return forward(inputs)
        short = torch.is_autocast_enabled("cpu")
        if short not in latest or not latest[short][0].equal(inputs):
            latest[short] = inputs, forward(inputs)
        return latest[short][1]

    return call
