"""Segments moved between tokens, then merged and split until each has an allowed number."""

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.spans import tiled
from rtseg_bench.core.traces import Prediction, Segment
from rtseg_bench.corpus.steps.tokens import Tokens, TokenSegment
from rtseg_bench.plugins.pretrained import DEFAULT_MODEL

# One character may take four byte tokens and a word-start token.
LEAST_MAX_TOKENS = 5


class StepLimits:
    """`StepLimits(32, 256).apply(text, segments)` gives steps that tile the text and its tokens.

    `tokenizer` is a model id, a folder, a tokenizer.json or a loaded tokenizer. Without limits the
    boundaries only move between its tokens.
    """

    def __init__(
        self, min_tokens: int | None = None, max_tokens: int | None = None, tokenizer: Any = None
    ) -> None:
        from rtseg_bench.corpus.steps.tokenizer import load_tokenizer

        self.least = min_tokens or 0
        self.most = sys.maxsize // 2 if max_tokens is None else max_tokens
        if not (isinstance(self.least, int) and isinstance(self.most, int)) or self.least < 0:
            raise InputError("the limits on a step's tokens must be whole numbers, not negative")
        if self.most < max(self.least, LEAST_MAX_TOKENS):
            raise InputError(
                f"the most tokens in a step ({self.most}) must be at least"
                f" {max(self.least, LEAST_MAX_TOKENS)}"
            )
        self.tokenizer = load_tokenizer(DEFAULT_MODEL if tokenizer is None else tokenizer)

    def apply(self, text: str, segments: Sequence[Segment]) -> list[TokenSegment]:
        return self.apply_to_tokens(self.tokenizer.encode(text), segments)

    def apply_to_prediction(self, text: str, prediction: Prediction) -> Prediction:
        """A label keeps its probability where its segment was moved, but not resized."""
        tokens, known = self.tokenizer.encode(text), prediction.probabilities
        moved = tokens.by_edge(tiled(text, prediction.segments)) if known else {}
        ends = pairwise([*(tokens.offsets[edge] for edge in moved), len(text)])
        spans = zip(ends, (segment[:2] for segment in moved.values()), strict=True)
        return Prediction(
            self.apply_to_tokens(tokens, prediction.segments),
            probabilities={new: known[old] for new, old in spans if old in known},
        )

    def apply_to_tokens(self, tokens: Tokens, segments: Sequence[Segment]) -> list[TokenSegment]:
        """Where no boundaries can meet both limits, the upper one holds."""
        from rtseg_bench.corpus.steps.resizing import Resizing

        if not tokens.text and not tokens.indices[-1]:
            return []
        moved, indices = tokens.by_edge(segments), tokens.indices
        spans = list(pairwise([*moved, len(indices) - 1]))
        if all(self.least <= indices[last] - indices[first] <= self.most for first, last in spans):
            return [tokens.segment(first, last, *moved[first][2:]) for first, last in spans]
        return Resizing(tokens, moved).steps(self.least, self.most)
