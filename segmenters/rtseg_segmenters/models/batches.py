"""Running a model over many short texts, batched by length."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
import torch

from rtseg_segmenters.models.devices import input_device
from rtseg_segmenters.models.fast_path import agrees, is_quantised, try_fast_path

CPU_BATCH_TOKENS = 640
ACCELERATOR_BATCH_TOKENS = 32_768
PADDED_LENGTH_STEP = 16
# What the fast path is checked on. The second text is shorter, so that it gets padded.
SAMPLES = ("So x is 4.", "Wait.")

Encoded = Mapping[str, Sequence[list[int]]]


def pads(device: torch.device) -> bool:
    """Padding is wasted work on a CPU; on an accelerator, fewer and fuller calls are worth it."""
    return device.type != "cpu"


def token_limit(tokenizer: Any, config: Any) -> int:
    """The longest input. Some models keep two of their positions for padding."""
    limit: int = tokenizer.model_max_length
    positions: int = getattr(config, "max_position_embeddings", None) or 0
    return positions - 2 if 0 < positions < limit else limit


class BatchRunner:
    """Calls `forward` on batches of texts, or on one at a time if the fast path fails its check.

    `speed_up` changes the model for the fast path, and returns how to undo that. `samples` are
    SAMPLES, encoded. The check runs in each of `dtypes`.
    """

    def __init__(
        self,
        forward: Callable[[dict[str, torch.Tensor]], torch.Tensor],
        model: Any,
        tokenizer: Any,
        samples: Encoded,
        dtypes: set[str],
        speed_up: Callable[[], ExitStack],
    ) -> None:
        self._forward, self._tokenizer, self._device = forward, tokenizer, input_device(model)
        self._padded = pads(self._device) and tokenizer.pad_token_id is not None
        rows = list(range(len(SAMPLES) if self._padded else 1))
        own = self._run(samples, "float32", [[row] for row in rows])

        def attempt(undo: ExitStack) -> bool:
            undo.push(speed_up())
            return all(
                agrees(self._run(samples, dtype, [rows]), own, getattr(torch, dtype))
                for dtype in dtypes
            )

        self._batched = not is_quantised(model) and try_fast_path(
            "batching and packed weights", attempt
        )

    def run(self, encoded: Encoded, dtype: str) -> np.ndarray:
        """One float32 row of `forward`'s output for each encoded text, in order.

        Matrix products run in `dtype`. The sums between layers stay in the weights' float32, which
        removes most of a short type's error at little cost.
        """
        budget = CPU_BATCH_TOKENS if self._device.type == "cpu" else ACCELERATOR_BATCH_TOKENS
        step = PADDED_LENGTH_STEP if self._padded else 1
        end_token = self._tokenizer.eos_token_id
        groups = _batches(encoded["input_ids"], end_token, step, budget if self._batched else 1)
        return self._run(encoded, dtype, groups).numpy()

    def _run(self, encoded: Encoded, dtype: str, groups: Iterable[list[int]]) -> torch.Tensor:
        device = self._device
        order, outputs = [], []
        precision = torch.autocast(device.type, getattr(torch, dtype), enabled=dtype != "float32")
        with torch.inference_mode(), precision:
            for rows in groups:
                batch = {name: [values[row] for row in rows] for name, values in encoded.items()}
                if self._padded:
                    batch = self._tokenizer.pad(batch)
                inputs = {
                    name: torch.from_numpy(np.array(ids)).to(device) for name, ids in batch.items()
                }
                outputs.append(self._forward(inputs).float())
                order += rows
            return torch.cat(outputs).cpu()[torch.tensor(order).argsort()]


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
