"""A fast path is taken only if, on loading, it gives what the model's own forward call gives.

Fast paths assume how a model computes. A hook, a kernel or another release of a library can break
those assumptions without any error.
"""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor

# Relative errors. A broken path gives about 1; bfloat16 alone moves mDeBERTa's logits by 0.13.
FLOAT32_TOLERANCE, SHORT_TYPE_TOLERANCE = 1e-3, 0.3

log = logging.getLogger("rtseg_bench.models")


def is_quantised(model: Any) -> bool:
    """These take no fast path, since agreeing on one text proves too little.

    Quantised activations magnify any change of rounding, and may share one scale over a batch.
    """
    return bool(getattr(model, "is_quantized", False))


def try_fast_path(name: str, attempt: Callable[[ExitStack], bool]) -> bool:
    """`attempt` switches a path on, leaves on the stack how to undo that, and says if it agrees."""
    with ExitStack() as undo:
        try:
            if attempt(undo):
                undo.pop_all()
                return True
            reason = "the outputs differ from the model's own"
        except Exception as error:
            # What else the machine is doing must not choose the path.
            if is_out_of_memory(error):
                raise
            reason = f"{type(error).__name__}: {error}".partition("\n")[0]
    log.info("Running this model without %s (%s).", name, reason)
    return False


def agrees(found: Tensor, own: Tensor, dtype: torch.dtype) -> bool:
    """Whether the rows are the same, but for rounding in `dtype`."""
    if found.shape != own.shape:
        return False
    found, own = found.cpu().float(), own.cpu().float()
    errors = (found - own).norm(dim=-1) / own.norm(dim=-1)
    if dtype == torch.float32:
        return bool(errors.max() <= FLOAT32_TOLERANCE)
    # In a short type, rounding alone can send the odd token to another expert.
    return bool(errors.quantile(0.75) <= SHORT_TYPE_TOLERANCE)


def is_out_of_memory(error: Exception) -> bool:
    # Only CUDA has an exception of its own.
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(
        words in str(error) for words in ("can't allocate memory", "out of memory")
    )
