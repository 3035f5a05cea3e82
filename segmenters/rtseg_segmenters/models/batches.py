"""Running a model over many short texts, batched by length. This file is part of cache keys."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch

CPU_BATCH_TOKENS = 640
ACCELERATOR_BATCH_TOKENS = 32_768
PADDED_LENGTH_STEP = 16


def pads(device: torch.device) -> bool:
    """Padding is wasted work on a CPU; on an accelerator, fewer and fuller calls are worth it."""
    return device.type != "cpu"


def token_limit(tokenizer: Any, config: Any) -> int:
    """The longest input. Some models keep two of their positions for padding."""
    limit: int = tokenizer.model_max_length
    positions: int = getattr(config, "max_position_embeddings", None) or 0
    return positions - 2 if 0 < positions < limit else limit


def run_in_batches(
    forward: Callable[[dict[str, torch.Tensor]], torch.Tensor],
    encoded: Mapping[str, Sequence[list[int]]],
    tokenizer: Any,
    device: torch.device,
    dtype: str,
) -> np.ndarray:
    """One float32 row of `forward`'s output for each encoded text, in order.

    Matrix products run in `dtype`. The sums between layers stay in the weights' float32, which
    removes most of a short type's error at little cost.
    """
    padded = pads(device) and tokenizer.pad_token_id is not None
    budget = CPU_BATCH_TOKENS if device.type == "cpu" else ACCELERATOR_BATCH_TOKENS
    step = PADDED_LENGTH_STEP if padded else 1
    order, outputs = [], []
    precision = torch.autocast(device.type, getattr(torch, dtype), enabled=dtype != "float32")
    with torch.inference_mode(), precision:
        for rows in _batches(encoded["input_ids"], tokenizer.eos_token_id, step, budget):
            batch = {name: [values[row] for row in rows] for name, values in encoded.items()}
            if padded:
                batch = tokenizer.pad(batch)
            inputs = {name: torch.from_numpy(np.array(values)) for name, values in batch.items()}
            outputs.append(forward({name: ids.to(device) for name, ids in inputs.items()}).float())
            order += rows
        return torch.cat(outputs).cpu().numpy()[np.argsort(order)]


def _batches(
    sequences: Sequence[list[int]], end_token: int | None, step: int, budget: int
) -> Iterator[list[int]]:
    groups = defaultdict(list)
    for row, ids in enumerate(sequences):
        # A text may spell out the end token, and BART needs as many of them in every row.
        ends = 0 if end_token is None else ids.count(end_token)
        groups[-(-len(ids) // step) * step, ends].append(row)
    # Longest first, so that later batches reuse the memory of earlier ones.
    for (length, _), rows in sorted(groups.items(), reverse=True):
        count = -(-len(rows) // max(1, budget // length))
        yield from (rows[first::count] for first in range(count))
