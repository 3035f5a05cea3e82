"""Merging and splitting segments until each has an allowed number of tokens."""

import sys
from collections.abc import Sequence
from typing import Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.spans import tiled
from rtseg_bench.core.traces import Segment
from rtseg_bench.corpus.steps.tokens import token_counter
from rtseg_bench.plugins.pretrained import DEFAULT_MODEL

# One character may take four byte tokens and a word-start token.
LEAST_MAX_TOKENS = 5


class StepLimits:
    """`StepLimits(32, 256).apply(text, segments)` gives steps that tile the text.

    A step is counted alone, with its white space and without special tokens. `tokenizer` is a
    model id, a folder, a tokenizer.json or a loaded tokenizer.
    """

    def __init__(
        self, min_tokens: int | None = None, max_tokens: int | None = None, tokenizer: Any = None
    ) -> None:
        self.least = min_tokens or 0
        self.most = sys.maxsize // 2 if max_tokens is None else max_tokens
        if min_tokens is None and max_tokens is None:
            raise InputError("a tokenizer needs a limit: the least or the most tokens in a step")
        if not (isinstance(self.least, int) and isinstance(self.most, int)) or self.least < 0:
            raise InputError("the limits on a step's tokens must be whole numbers, not negative")
        if self.most < max(self.least, LEAST_MAX_TOKENS):
            raise InputError(
                f"the most tokens in a step ({self.most}) must be at least"
                f" {max(self.least, LEAST_MAX_TOKENS)}"
            )
        self.counter = token_counter(DEFAULT_MODEL if tokenizer is None else tokenizer)

    def apply(self, text: str, segments: Sequence[Segment]) -> list[Segment]:
        """Where no cuts can meet both limits, the upper one holds and the lower one gives way."""
        from rtseg_bench.corpus.steps.resizing import Resizing

        segments = tiled(text, segments)
        counts = self.counter.counts([text[start:end] for start, end, _, _ in segments])
        if all(self.least <= count <= self.most for count in counts):
            return segments
        return Resizing(text, segments, counts, self.counter).steps(self.least, self.most)
