"""Attention to the prompt and a sliding window of the trace, as if the two were adjacent.

Rotary attention depends only on distances. Trace keys therefore keep their true positions, and
only against the prompt's keys is a query turned back to the end of the first window.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import pad, scaled_dot_product_attention

# Queries scored at once. Each tile scores this many keys in vain; a GPU needs large ones.
TILE, CUDA_TILE = 128, 512
# Kernels are faster when the number of keys is a multiple of this.
ALIGNMENT = 32

Rotation = tuple[Tensor, Tensor]
"""Cosines and sines, each [tokens, head size]."""


@dataclass
class RollingCache:
    """One layer's keys and values for one trace: the prompt's, then the latest of the trace."""

    prompt: int
    window: int
    seen: int = 0
    pairs: Any = None
    """[keys and values, heads, tokens, head size]"""

    @property
    def capacity(self) -> int:
        return -(-(self.prompt + self.window) // ALIGNMENT) * ALIGNMENT

    def extend(self, key: Tensor, value: Tensor) -> None:
        kept = self.visible(self.seen, self.seen) if self.seen else []
        self.pairs = torch.cat([*kept, torch.cat([key, value])], 2)
        self.seen += key.shape[2]

    def visible(self, start: int, end: int) -> list[Tensor]:
        """The runs of pairs that the queries at positions `start` to `end` need."""
        evicted = self.seen - self.pairs.shape[2]
        pairs, needless = self.pairs[:, :, : end - evicted], start - evicted - self.capacity
        if needless <= 0:
            return [pairs]
        return [pairs[:, :, : self.prompt], pairs[:, :, self.prompt + needless :]]


def aligned_ranges(start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """`start` to `end`, split at the multiples of `size`. A short range stays whole."""
    splits = range(start + size - start % size, end, size) if end - start > size else ()
    return pairwise([start, *splits, end] if start < end else [])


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
    attend, tile = (_fused, CUDA_TILE) if query.is_cuda else (_by_products, TILE)
    # Biased keys, as in Qwen2, give scores in the thousands, which bfloat16 cannot tell apart.
    dtype = query.dtype if query.is_cuda or module.k_proj.bias is None else torch.float32
    rule = (cache.prompt, cache.window, sliding_window)
    outputs = []
    for start, end in aligned_ranges(first, cache.seen, tile):
        rows = slice(start - first, end - first)
        keys, values = torch.cat(cache.visible(start, end), 2)
        mask = _mask(min(start, cache.capacity), end - start, *rule, dtype, query.device)
        turned = None if rebased is None else rebased[:, :, rows]
        output = attend(query[:, :, rows], turned, keys, values, mask, cache.prompt, scaling)
        outputs.append(output.permute(2, 0, 1, 3))
    return torch.cat(outputs), None


def _rotated(query: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = query.chunk(2, -1)
    return torch.addcmul(query * cos, torch.cat([-second, first], -1), sin)


@lru_cache(maxsize=16)
def _mask(
    start: int,
    rows: int,
    prompt: int,
    window: int,
    own_window: int | None,
    dtype: torch.dtype,
    device: torch.device,
) -> Tensor:
    end = start + rows
    if end <= min(prompt + window, own_window or end):
        return torch.full((rows, end), -torch.inf, dtype=dtype, device=device).triu_(start + 1)
    keys = torch.arange(end, device=device, dtype=torch.int32)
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
    """On a CPU, torch's fused kernel is no faster in bfloat16 than in float32."""

    def score(query: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        scores = mask.expand(*query.shape[:2], -1, -1).clone().flatten(1, 2)
        return scores.baddbmm_(query.flatten(1, 2).to(mask), keys.to(mask).mT, alpha=scaling)

    scores = score(query, keys, mask)
    if rebased is not None:
        scores[..., :prompt] = score(rebased, keys[:, :prompt], mask[:, :prompt])
    torch.softmax(scores, -1, out=scores)
    return torch.bmm(scores.to(values), values).view(query.shape)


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
    # Copies, not views: given heads of stride 0, torch's memory-efficient kernel masks the last
    # query with the mask's first row whenever the rows number 1 modulo 64.
    keys, values = (each[:, None].repeat(1, query.shape[1], 1, 1) for each in (keys, values))
    # cuDNN would plan anew for each trace's shapes.
    with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
        return scaled_dot_product_attention(query, keys, values, mask, scale=scaling)
