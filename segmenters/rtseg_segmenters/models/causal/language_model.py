"""A loaded causal model, and batches of traces through it."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoTokenizer,
)

from rtseg_bench import Arrays, InputError
from rtseg_segmenters.models.causal.overlapping import OverlappingPass
from rtseg_segmenters.models.causal.reductions import span_means, token_signals
from rtseg_segmenters.models.causal.rolling import RollingPass, can_roll
from rtseg_segmenters.models.causal.tokens import Encoder, Tokens
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.fast_path import agrees, is_out_of_memory, is_quantised, try_fast_path
from rtseg_segmenters.models.onednn import pack_linear_layers

BATCH_TOKENS = 8192
# Packed weights are a second copy, so only small models get them.
MAX_PACKED_BYTES = 2**31
# What the pass is checked on, and the most tokens of it that are read.
SAMPLE, SAMPLE_TOKENS = "First add 2 and 3, which gives 5.", 12
_LIMIT_NAMES = ("max_position_embeddings", "max_seq_len", "max_target_positions")


class LanguageModel:
    def __init__(self, model: Any, sample: Sequence[int] = range(100, 200)) -> None:
        """`sample` holds the token ids on which the pass is compared with the model's own call."""
        self._pass = _checked_pass(model, list(sample[:SAMPLE_TOKENS]))
        # Once glibc has freed a block this large it keeps smaller ones for reuse, where it would
        # hand every temporary back to the system and fault it in again.
        torch.empty(31 * 2**20, dtype=torch.uint8)
        self._config = model.config.get_text_config(decoder=True)
        self.position_limit = _position_limit(self._config)

    def signals(self, traces: Sequence[Tokens], top_k: int) -> list[Arrays]:
        def reduce(index: int, states: list[Tensor]) -> Arrays:
            tokens, vocabulary = traces[index], self._config.vocab_size
            found = token_signals(
                states[0][:-1],
                tokens.trace,
                self._pass.logits,
                vocabulary,
                top_k,
                tokens.separators,
            )
            return found | {"ends": tokens.ends}

        return self._read(traces, None, reduce)

    def pooled_states(
        self,
        traces: Sequence[Tokens],
        spans: Sequence[Sequence[tuple[int, int]]],
        layers: Sequence[int],
    ) -> list[Arrays]:
        depth = self._config.num_hidden_layers
        if not layers or not all(0 <= layer <= depth for layer in layers):
            raise InputError(f"the model has layers 0 to {depth}; cannot read {list(layers)}")

        def reduce(index: int, states: list[Tensor]) -> Arrays:
            offsets = np.array(spans[index], dtype=np.int64).reshape(-1, 2)
            token_spans = traces[index].ends.searchsorted(offsets, side="right")
            return span_means([state[1:] for state in states], token_spans)

        return self._read(traces, layers, reduce)

    @torch.inference_mode()
    def _read(
        self,
        traces: Sequence[Tokens],
        layers: Sequence[int] | None,
        reduce: Callable[[int, list[Tensor]], Arrays],
    ) -> list[Arrays]:
        """Out of memory halves the batch. That changes no shape, and so no result."""
        totals = np.cumsum([0, *(len(tokens.prompt) + len(tokens.trace) for tokens in traces)])
        results: list[Arrays] = []
        most = len(traces)
        while (start := len(results)) < len(traces):
            fitting = int(totals.searchsorted(totals[start] + BATCH_TOKENS, "right")) - 1 - start
            batch = traces[start : start + max(1, min(fitting, most))]
            try:
                results += [
                    reduce(index, states)
                    for index, states in enumerate(self._pass.states(batch, layers), start)
                ]
            except (MemoryError, RuntimeError) as error:
                if len(batch) == 1 or not is_out_of_memory(error):
                    raise
                most = len(batch) // 2
        return results


@lru_cache(maxsize=1)
def load(checkpoint: Checkpoint) -> tuple[Encoder, LanguageModel]:
    weights = checkpoint.load_model(_auto_class(checkpoint.load(AutoConfig)))
    # Mistral's own tokenizer, which is chosen wherever it is installed, gives no offsets.
    tokenizer = checkpoint.load(AutoTokenizer, mistral_format=False)
    model = LanguageModel(weights, tokenizer.encode(SAMPLE))
    return Encoder(tokenizer, model.position_limit), model


def _auto_class(config: Any) -> Any:
    if type(config) in MODEL_FOR_CAUSAL_LM_MAPPING:
        return AutoModelForCausalLM
    # Some, such as Mistral 3, are listed only as models that can also read images.
    if type(config) in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING and not config.is_encoder_decoder:
        return AutoModelForImageTextToText
    raise InputError(
        f"{config.name_or_path} is not a causal language model: its type is {config.model_type}"
    )


@torch.inference_mode()
def _checked_pass(model: Any, ids: list[int]) -> RollingPass | OverlappingPass:
    """The fastest pass that gives the model's own logits."""
    general = OverlappingPass(model)
    if is_quantised(model):
        general.check_causal()
        return general
    own = general.own_logits(ids)
    sample = Tokens(ids[:2], ids[2:], np.arange(len(ids) - 2), window=len(ids), shared=1)

    def attempt(rolls: bool, packs: bool, undo: ExitStack) -> bool:
        if rolls:
            undo.callback(model.set_attn_implementation, model.config._attn_implementation)
        if packs:
            undo.push(pack_linear_layers(model, {model.dtype}))
        candidate = RollingPass(model) if rolls else general
        [[states]] = candidate.states([sample], None)
        # A constant added to all logits means nothing, and a large one would hide a difference.
        found, expected = (
            logits - logits.mean(-1, keepdim=True)
            for logits in (candidate.logits(states).float(), own[1:].float())
        )
        return agrees(found, expected, model.dtype)

    can_pack = model.device.type == "cpu" and model.get_memory_footprint() <= MAX_PACKED_BYTES
    if can_roll(model.config):
        # Without packing, the rolling cache still gives each token the same window.
        for packs in (True, False) if can_pack else (False,):
            name = "packed weights" if packs else "the rolling cache"
            if try_fast_path(name, partial(attempt, True, packs)):
                return RollingPass(model)
    elif can_pack:
        try_fast_path("packed weights", partial(attempt, False, True))
    general.check_causal()
    return general


def _position_limit(config: Any) -> int:
    limits = (getattr(config, name, None) or 0 for name in _LIMIT_NAMES)
    return next((limit for limit in limits if limit > 0), sys.maxsize)
