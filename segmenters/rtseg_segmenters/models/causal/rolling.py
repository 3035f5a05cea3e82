"""The pass for Llama-like models: a true sliding window, with every token computed once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from rtseg_segmenters.models.causal.attention import (
    RollingCache,
    Rotation,
    aligned_ranges,
    rolling_attention,
)
from rtseg_segmenters.models.causal.tokens import Tokens
from rtseg_segmenters.models.devices import input_device

# Between embeddings and logits these have only their layers and a norm, and rotate whole heads.
MODEL_TYPES = ("llama", "mistral", "mixtral", "qwen2", "qwen3", "qwen3_moe")
# Tokens that go through a layer in one call.
CPU_BLOCK, ACCELERATOR_BLOCK = 1024, 4096


def can_roll(config: Any) -> bool:
    # LongRoPE changes its frequencies with the length of the input.
    return config.model_type in MODEL_TYPES and config.rope_parameters["rope_type"] != "longrope"


class _Stream:
    """The states of consecutive tokens from position `first`, updated in place a block at a time.

    The window slides from position `steady`.
    """

    def __init__(self, model: Any, ids: Sequence[int], first: int, steady: int) -> None:
        self.hidden: Tensor = model.model.embed_tokens(as_input(ids, model))
        self._blocks = []
        rotary = model.model.rotary_emb
        # In float32 the angles of late positions would be too coarse, and the signals would drift.
        frequencies = rotary.inv_freq.cpu().double()
        size = CPU_BLOCK if self.hidden.is_cpu else ACCELERATOR_BLOCK
        for start, end in aligned_ranges(first, first + len(ids), size):
            positions = torch.arange(start, end)[:, None]
            slid = (positions + 1 - steady).clamp(min=0)
            rotation = self._rotation(positions[None] * frequencies, rotary.attention_scaling)
            turn_back = self._rotation(-slid * frequencies) if end > steady else None
            self._blocks.append((self.hidden[:, start - first : end - first], rotation, turn_back))

    def advance(self, layer: Any, cache: RollingCache) -> RollingCache:
        for block, rotation, turn_back in self._blocks:
            block.copy_(
                layer(block, position_embeddings=rotation, rolling_cache=cache, turn_back=turn_back)
            )
        return cache

    def finish(self, norm: Any) -> None:
        for block, *_ in self._blocks:
            block.copy_(norm(block))

    def _rotation(self, angles: Tensor, scale: float = 1) -> Rotation:
        cos, sin = (
            (torch.stack([angles.cos(), angles.sin()]) * scale).float().to(self.hidden).tile(2)
        )
        return cos, sin


class RollingPass:
    def __init__(self, model: Any) -> None:
        AttentionInterface.register("rtseg_rolling", rolling_attention)
        model.set_attn_implementation("rtseg_rolling")
        self._model = model

    def states(self, batch: Sequence[Tokens], layers: Sequence[int] | None) -> list[list[Tensor]]:
        """For each trace and layer, the states of the last prompt token and the trace's tokens.

        The batch moves a layer at a time, while that layer's weights are in the processor's
        cache, but no call mixes traces: rounding depends on shapes.
        """
        model, decoder = self._model, self._model.model
        layers = layers or [len(decoder.layers)]
        openings = [tuple(tokens.prompt[: tokens.shared]) for tokens in batch]
        shared = {ids: _Stream(model, ids, 0, len(ids)) for ids in set(openings)}
        streams = [
            _Stream(
                model,
                [*tokens.prompt[tokens.shared :], *tokens.trace],
                tokens.shared,
                len(tokens.prompt) + tokens.window,
            )
            for tokens in batch
        ]
        kept = {}
        for number, layer in enumerate(decoder.layers[: max(layers)]):
            if number in layers:
                kept[number] = [stream.hidden.clone() for stream in streams]
            caches = {ids: shared[ids].advance(layer, RollingCache(len(ids), 1)) for ids in shared}
            for tokens, ids, stream in zip(batch, openings, streams, strict=True):
                cache = replace(caches[ids], prompt=len(tokens.prompt), window=tokens.window)
                stream.advance(layer, cache)
        if max(layers) == len(decoder.layers):
            for stream in streams:
                stream.finish(decoder.norm)
        kept[max(layers)] = [stream.hidden for stream in streams]
        return [
            [kept[number][index][0, -len(tokens.trace) - 1 :] for number in layers]
            for index, tokens in enumerate(batch)
        ]

    def logits(self, states: Tensor) -> Tensor:
        return self._model.lm_head(states)  # type: ignore[no-any-return]


def as_input(ids: Sequence[int], model: Any) -> Tensor:
    return torch.tensor([ids], dtype=torch.long, device=input_device(model))
