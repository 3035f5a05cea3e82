"""A loaded causal model, and batches of traces through it."""

import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

from rtseg_bench import Arrays, InputError
from rtseg_segmenters.models.causal.overlapping import OverlappingPass
from rtseg_segmenters.models.causal.reductions import span_means, token_signals
from rtseg_segmenters.models.causal.rolling import RollingPass, can_roll
from rtseg_segmenters.models.causal.tokens import Encoder, Tokens
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.onednn import pack_linear_layers

BATCH_TOKENS = 8192
# Packed weights are a second copy, so only small models get them.
MAX_PACKED_BYTES = 2**31
_LIMIT_NAMES = ("max_position_embeddings", "max_seq_len", "max_target_positions")


class LanguageModel:
    def __init__(self, model: Any) -> None:
        if model.get_memory_footprint() <= MAX_PACKED_BYTES:
            pack_linear_layers(model, {model.dtype})
        # Once glibc has freed a block this large it keeps smaller ones for reuse, where it would
        # hand every temporary back to the system and fault it in again.
        torch.empty(31 * 2**20, dtype=torch.uint8)
        self._config = model.config.get_text_config(decoder=True)
        self._pass = RollingPass(model) if can_roll(model.config) else OverlappingPass(model)
        self.position_limit = _position_limit(self._config)

    def signals(self, traces: Sequence[Tokens], top_k: int) -> list[Arrays]:
        def reduce(index: int, states: list[Tensor]) -> Arrays:
            tokens, vocabulary = traces[index], self._config.vocab_size
            found = token_signals(
                states[0][:-1], tokens.trace, self._pass.logits, vocabulary, top_k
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
                if len(batch) == 1 or not _is_out_of_memory(error):
                    raise
                most = len(batch) // 2
        return results


@lru_cache(maxsize=1)
def load(checkpoint: Checkpoint) -> tuple[Encoder, LanguageModel]:
    model = LanguageModel(checkpoint.load_model(AutoModelForCausalLM))
    return Encoder(checkpoint.load(AutoTokenizer), model.position_limit), model


def _position_limit(config: Any) -> int:
    limits = (getattr(config, name, None) or 0 for name in _LIMIT_NAMES)
    return next((limit for limit in limits if limit > 0), sys.maxsize)


def _is_out_of_memory(error: Exception) -> bool:
    # Only CUDA has an exception of its own.
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(
        words in str(error) for words in ("can't allocate memory", "out of memory")
    )
