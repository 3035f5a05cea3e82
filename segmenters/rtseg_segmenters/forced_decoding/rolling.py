"""The pass for Llama-like models: a true sliding window, with every token computed once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from rtseg_segmenters.forced_decoding.attention import (
    RollingCache,
    Rotation,
    aligned_ranges,
    rolling_attention,
)
from rtseg_segmenters.forced_decoding.tokens import Tokens

# Between embeddings and logits these have only their layers and a norm, and rotate whole heads.
MODEL_TYPES = ("llama", "mistral", "mixtral", "qwen2", "qwen3", "qwen3_moe")
# Tokens that go through a layer in one call.
CPU_BLOCK, ACCELERATOR_BLOCK = 512, 4096


def can_roll(config: Any) -> bool:
    # LongRoPE changes its frequencies with the length of the input.
    return config.model_type in MODEL_TYPES and config.rope_parameters["rope_type"] != "longrope"


@dataclass
class _Block:
    hidden: Tensor
    rotation: Rotation
    turn_back: Rotation | None

    def advance(self, layer: Any, cache: RollingCache) -> None:
        self.hidden = layer(
            self.hidden,
            position_embeddings=self.rotation,
            rolling_cache=cache,
            turn_back=self.turn_back,
        )


class RollingPass:
    def __init__(self, model: Any) -> None:
        AttentionInterface.register("rtseg_rolling", rolling_attention)
        model.set_attn_implementation("rtseg_rolling")
        self._model, self._decoder = model, model.model

    def states(self, batch: Sequence[Tokens], layers: Sequence[int] | None) -> list[list[Tensor]]:
        """For each trace and layer, the states of the last prompt token and the trace's tokens.

        The batch moves a layer at a time, while that layer's weights are in the processor's
        cache, but no call mixes traces: rounding depends on shapes.
        """
        depth = len(self._decoder.layers)
        layers = layers or [depth]
        openings = [tuple(tokens.prompt[: tokens.shared]) for tokens in batch]
        shared = {ids: self._blocks(ids, 0, len(ids)) for ids in set(openings)}
        own = [
            self._blocks(
                [*tokens.prompt[tokens.shared :], *tokens.trace],
                tokens.shared,
                len(tokens.prompt) + tokens.window,
            )
            for tokens in batch
        ]
        kept = {}
        for number in range(max(layers) + 1):
            if number:
                layer = self._decoder.layers[number - 1]
                caches = {ids: RollingCache(len(ids), 1) for ids in shared}
                for ids, blocks in shared.items():
                    for block in blocks:
                        block.advance(layer, caches[ids])
                for tokens, ids, blocks in zip(batch, openings, own, strict=True):
                    cache = replace(caches[ids], prompt=len(tokens.prompt), window=tokens.window)
                    for block in blocks:
                        block.advance(layer, cache)
            if number in layers:
                finish = self._decoder.norm if number == depth else torch.nn.Identity()
                kept[number] = [
                    torch.cat([finish(block.hidden)[0] for block in blocks]) for blocks in own
                ]
        return [
            [kept[number][index][-len(tokens.trace) - 1 :] for number in layers]
            for index, tokens in enumerate(batch)
        ]

    def logits(self, states: Tensor) -> Tensor:
        return self._model.lm_head(states)  # type: ignore[no-any-return]

    def _blocks(self, ids: Sequence[int], first: int, steady: int) -> list[_Block]:
        """The embedded tokens from position `first`; the window slides from position `steady`."""
        size = CPU_BLOCK if self._model.device.type == "cpu" else ACCELERATOR_BLOCK
        scale = self._decoder.rotary_emb.attention_scaling
        blocks = []
        for start, end in aligned_ranges(first, first + len(ids), size):
            hidden = self._decoder.embed_tokens(
                as_input(ids[start - first : end - first], self._model)
            )
            positions = torch.arange(start, end)
            slid = (positions + 1 - steady).clamp(min=0)
            turn_back = self._rotation(-slid, 1, hidden) if slid[-1] else None
            blocks.append(_Block(hidden, self._rotation(positions[None], scale, hidden), turn_back))
        return blocks

    def _rotation(self, positions: Tensor, scale: float, like: Tensor) -> Rotation:
        # In float32 the angles of late positions would be too coarse, and the signals would drift.
        angles = positions[..., None] * self._decoder.rotary_emb.inv_freq.cpu().double()
        cos, sin = (torch.stack([angles.cos(), angles.sin()]) * scale).float().to(like).tile(2)
        return cos, sin


def as_input(ids: Sequence[int], model: Any) -> Tensor:
    # An offloaded model's weights are on no device; its hooks then move the inputs.
    return torch.tensor([ids], device="cpu" if model.device.type == "meta" else model.device)
