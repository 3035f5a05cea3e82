"""Attention to the prompt and a sliding window of the trace, as if the two were adjacent.

Rotary attention depends only on distances. Trace keys therefore keep their true positions, and
only against the prompt's keys is a query turned back to the end of the first window.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention

# Queries scored at once. Each tile scores this many keys in vain; a GPU needs large ones.
CPU_TILE, ACCELERATOR_TILE = 64, 512

Rotation = tuple[Tensor, Tensor]
"""Cosines and sines, each [tokens, head size]."""


@dataclass
class RollingCache:
    """One layer's keys and values for one trace: the prompt's, then the latest of the trace."""

    prompt: int
    window: int
    seen: int = 0
    pairs: Tensor | None = None
    """[keys and values, heads, tokens, head size]"""

    def extend(self, key: Tensor, value: Tensor) -> None:
        new = torch.cat([key, value])
        self.pairs = new if self.pairs is None else torch.cat([self.visible(self.seen), new], 2)
        self.seen += key.shape[2]

    def visible(self, start: int, end: int | None = None) -> Tensor:
        """What the queries at positions `start` to `end` need."""
        pairs: Any = self.pairs
        evicted = self.seen - pairs.shape[2]
        oldest, stop = start - self.window - evicted, (end or self.seen) - evicted
        if oldest <= self.prompt:
            return pairs[:, :, :stop]  # type: ignore[no-any-return]
        return torch.cat([pairs[:, :, : self.prompt], pairs[:, :, oldest:stop]], 2)


def rolling_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    rolling_cache: RollingCache,
    turn_back: Rotation | None,
    scaling: float,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """An attention function for transformers, for the next block of one trace."""
    cache, first = rolling_cache, rolling_cache.seen
    cache.extend(key, value)
    query = query[0].unflatten(0, (key.shape[1], -1))  # [key heads, group, tokens, head size]
    rebased = None if turn_back is None else _rotated(query, *turn_back)
    attend, tile = (_by_products, CPU_TILE) if query.is_cpu else (_fused, ACCELERATOR_TILE)
    # Biased keys, as in Qwen2, give scores in the thousands, which bfloat16 cannot tell apart.
    precise = query.is_cpu and module.k_proj.bias is not None
    steady = cache.prompt + cache.window
    outputs = []
    for start in range(first, cache.seen, tile):
        end = min(start + tile, cache.seen)
        rows = slice(start - first, end - first)
        keys, values = cache.visible(start, end)
        mask = _mask(
            min(start, steady),
            end - start,
            cache.prompt,
            cache.window,
            sliding_window,
            query.dtype,
            query.device,
        )
        output = attend(
            query[:, :, rows],
            rebased[:, :, rows] if rebased is not None and end > steady else None,
            keys.float() if precise else keys,
            values,
            mask,
            cache.prompt,
            scaling,
        )
        outputs.append(output.permute(2, 0, 1, 3))
    return torch.cat(outputs), None


def _rotated(query: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = query.chunk(2, -1)
    return torch.addcmul(query * cos, torch.cat([-second, first], -1), sin)


@lru_cache(maxsize=32)
def _mask(
    start: int,
    rows: int,
    prompt: int,
    window: int,
    own_window: int | None,
    dtype: torch.dtype,
    device: torch.device,
) -> Tensor:
    keys = torch.arange(start + rows, device=device)
    queries, in_prompt = keys[start:, None], keys < prompt
    distance = torch.where(in_prompt, queries.clamp(max=prompt + window - 1), queries) - keys
    seen = (distance >= 0) & (in_prompt | (distance < window))
    if own_window:
        seen &= distance < own_window
    return torch.where(seen, 0.0, -torch.inf).to(dtype)


def _by_products(
    query: Tensor,
    rebased: Tensor | None,
    keys: Tensor,
    values: Tensor,
    mask: Tensor,
    prompt: int,
    scaling: float,
) -> Tensor:
    """Three times as fast as torch's fused CPU kernel, which forgoes bfloat16 instructions."""

    def score(query: Tensor, keys: Tensor) -> Tensor:
        return torch.bmm((query.to(keys.dtype) * scaling).flatten(1, 2), keys.mT)

    scores = score(query, keys)
    if rebased is not None:
        scores[..., :prompt] = score(rebased, keys[:, :prompt])
    scores.view(-1, *mask.shape).add_(mask)
    return torch.bmm(scores.softmax(-1).to(values.dtype), values).view(query.shape)


def _fused(
    query: Tensor,
    rebased: Tensor | None,
    keys: Tensor,
    values: Tensor,
    mask: Tensor,
    prompt: int,
    scaling: float,
) -> Tensor:
    """One kernel for both queries: side by side, each meets zeros in the other's keys."""
    if rebased is not None:
        size = query.shape[-1]
        query = torch.cat([rebased, query], -1)
        keys = torch.cat([pad(keys[:, :prompt], (0, size)), pad(keys[:, prompt:], (size, 0))], 1)
    keys, values = (each[:, None].expand(-1, query.shape[1], -1, -1) for each in (keys, values))
    return scaled_dot_product_attention(query, keys, values, mask, scale=scaling)
