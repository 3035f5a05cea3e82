"""From a trace's states to the few numbers that are kept."""

from collections.abc import Callable, Sequence
from math import gcd

import numpy as np
import torch
from scipy.special import rel_entr, softmax
from torch import Tensor

from rtseg_bench import Arrays

# Logits made at once, and reduced at once: on a CPU, as many as stay in its cache.
CPU_CHUNKS, ACCELERATOR_CHUNKS = (6 * 2**20, 2**20), (2**27, 2**26)
SHIFT_CHUNK = 1024


def token_signals(
    states: Tensor,
    targets: Sequence[int],
    head: Callable[[Tensor], Tensor],
    vocabulary: int,
    top_k: int,
    separators: Sequence[int] = (),
) -> Arrays:
    """Surprisal, entropy, top-k shift and separator gap; each state predicts its target."""
    if not targets:
        return dict.fromkeys(("surprisal", "entropy", "shift", "gap"), np.zeros(0, np.float32))
    chunks = CPU_CHUNKS if states.is_cpu else ACCELERATOR_CHUNKS
    made, reduced = (max(1, size // vocabulary) for size in chunks)
    wanted = torch.tensor(targets, device=states.device)[:, None]
    rivals = torch.tensor(separators, dtype=torch.int64, device=states.device)
    top_k = min(top_k, vocabulary)
    # Filled in place: small results kept between the large logits would fragment the heap, by
    # gigabytes on a long trace.
    outputs = [
        *torch.empty(3, len(targets), device=states.device),
        torch.empty(len(targets), top_k, dtype=torch.int32, device=states.device),
        torch.empty(len(targets), top_k, device=states.device),
    ]
    done = 0
    for rows in states.split(made):
        for logits in head(rows).split(reduced):
            span = slice(done, done := done + len(logits))
            parts = _reduce(logits, wanted[span].to(logits.device), rivals.to(logits.device), top_k)
            for output, part in zip(outputs, parts, strict=True):
                output[span] = part
    surprisal, entropy, gap, *tops = (output.cpu() for output in outputs)
    _check_finite(surprisal + entropy)
    shifts = [
        _shifts(*(top[start : start + SHIFT_CHUNK + 1].numpy() for top in tops))
        for start in range(0, len(targets), SHIFT_CHUNK)
    ]
    shift = np.concatenate([[0], *shifts]).astype(np.float32)
    return {
        "surprisal": surprisal.numpy(),
        "entropy": entropy.numpy(),
        "shift": shift,
        "gap": gap.numpy(),
    }


def span_means(states: Sequence[Tensor], token_spans: np.ndarray) -> Arrays:
    """Each layer's mean over each range of tokens, as the bits of bfloat16."""
    stacked = torch.stack([state.cpu() for state in states], 1)
    means = torch.zeros(len(token_spans), *stacked.shape[1:], dtype=torch.bfloat16)
    for mean, (start, end) in zip(means, token_spans.tolist(), strict=True):
        if start < end:
            mean.copy_(stacked[start:end].mean(0, dtype=torch.float32))
    _check_finite(means)
    return {"means": means.view(torch.int16).numpy(), "counts": np.diff(token_spans)[:, 0]}


def _reduce(logits: Tensor, targets: Tensor, separators: Tensor, top_k: int) -> tuple[Tensor, ...]:
    logits = logits.float()
    top_logits, top_ids = _top(logits, top_k)
    # The floor keeps a token that the model rules out from giving 0 times infinity.
    logits = logits.sub_(top_logits[:, :1]).clamp_(min=-1e4)
    shares = logits.softmax(-1)
    log_total = -shares.gather(1, top_ids[:, :1])[:, 0].log()
    true = logits.gather(1, targets)[:, 0]
    gap = (logits[:, separators].amax(1) if len(separators) else true) - true
    entropy = log_total - shares.mul_(logits).sum(-1)
    return log_total - true, entropy, gap, top_ids, top_logits


def _top(logits: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """As `topk`, but faster: the k best lie in the k groups with the best maxima."""
    grouped = logits.unflatten(1, (gcd(logits.shape[1], 32), -1))
    _, members, groups = grouped.shape
    best_groups = grouped.amax(1).topk(min(k, groups), sorted=False).indices
    ids = best_groups[..., None] + torch.arange(0, members * groups, groups, device=logits.device)
    values, places = logits.gather(1, ids.flatten(1)).topk(k)
    return values, ids.flatten(1).gather(1, places)


def _shifts(ids: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """The Jensen-Shannon distance of each sparse distribution from the next.

    It is counted down from its maximum, so that all disjoint pairs tie exactly: many candidates
    have them, and rounding must not choose among those.
    """
    shares = softmax(logits.astype(np.float64), 1)
    both = np.hstack([ids[:-1], ids[1:]])
    order = both.argsort(1)
    # Once sorted, a token that is in both distributions has its two shares side by side.
    rows, places = np.nonzero(np.diff(np.take_along_axis(both, order, 1)) == 0)
    pairs = np.hstack([shares[:-1], shares[1:]])[rows, order[rows, [places, places + 1]]]
    overlap = np.bincount(rows, rel_entr(pairs, pairs.sum(0)).sum(0), minlength=len(both))
    distances: np.ndarray = np.sqrt((np.log(2) + overlap / 2).clip(0))
    return distances


def _check_finite(values: Tensor) -> None:
    if not values.isfinite().all():
        raise FloatingPointError("the model gave NaN or infinity; try --set dtype=float32")
