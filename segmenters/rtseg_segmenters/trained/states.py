"""A language model's hidden states, pooled over the pieces of a trace."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rtseg_bench import Context
from rtseg_segmenters.models.causal.reader import Reader
from rtseg_segmenters.trained.options import ProbeOptions
from rtseg_segmenters.trained.parsed_traces import ParsedTraces

_HEAD_TOKENS = 2


class States(NamedTuple):
    """A row for each piece, averaged over the layers."""

    means: np.ndarray
    heads: np.ndarray
    """The mean over its first words."""
    tails: np.ndarray
    """The mean over its last word or mark, and the white space after it."""
    counts: np.ndarray

    def of(self, pieces: slice) -> "States":
        return States(*(each[pieces] for each in self))

    def merged(self, bounds: np.ndarray) -> np.ndarray:
        """The means over runs of pieces."""
        counts = self.counts[:, None].astype(np.float32)
        sums = np.add.reduceat(self.means * counts, bounds[:-1])
        return np.asarray(sums / np.maximum(1, np.add.reduceat(counts, bounds[:-1])))


class StateReader:
    def __init__(
        self, options: ProbeOptions, context: Context, fitted: Mapping[str, Any] = {}
    ) -> None:
        """`fitted` holds the `settings` that weights were fitted with."""
        options = options.resolved(fitted)
        self._reader = Reader(options, context)
        self.model = self._reader.model
        self.settings: dict[str, Any] = {
            "revision": self.model.revision,
            **options.model_dump(mode="json", include={"layers", "system_prompt", "max_kv_tokens"}),
        }
        """All that decides what a state means."""

    def read(self, parsed: ParsedTraces) -> States:
        spans = [
            _spans(offsets, parsed.token_starts[first:end] - base)
            for (_, offsets), base, (first, end) in zip(
                parsed.each(),
                parsed.bases,
                pairwise(parsed.token_starts.searchsorted(parsed.bases)),
                strict=False,
            )
        ]
        layers = self.settings["layers"]
        found = [
            (*np.split(states.mean(1), 3), counts[: len(counts) // 3])
            for states, counts in self._reader.pooled_states(parsed.traces, spans, layers)
        ]
        return States(*map(np.concatenate, zip(*found, strict=True)))


def _spans(offsets: np.ndarray, token_starts: np.ndarray) -> list[tuple[int, int]]:
    """A trace's pieces, their heads and their tails. No weights move these, so all share a pass."""
    starts, ends = offsets[:-1], offsets[1:]
    tokens = np.append(token_starts, ends[-1])
    head_ends = tokens.take(tokens.searchsorted(starts) + _HEAD_TOKENS, mode="clip")
    tail_starts = tokens.take(tokens.searchsorted(ends) - 1, mode="clip").clip(starts, ends)
    spans = [(starts, ends), (starts, np.minimum(head_ends, ends)), (tail_starts, ends)]
    return [span for pair in spans for span in zip(*pair, strict=True)]
