"""A language model's hidden states, pooled over the pieces of a trace."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rtseg_bench import Context
from rtseg_segmenters.models.causal.reader import Reader
from rtseg_segmenters.trained.options import ProbeOptions
from rtseg_segmenters.trained.parsed_trace import ParsedTrace

_HEAD_TOKENS = 2


class States(NamedTuple):
    """A row for each piece, averaged over the layers."""

    means: np.ndarray
    heads: np.ndarray
    """The mean over its first words."""
    tails: np.ndarray
    """The mean over its last word or mark, and the white space after it."""
    counts: np.ndarray

    def merged(self, bounds: np.ndarray) -> np.ndarray:
        """The means over runs of pieces."""
        counts = self.counts[:, None].astype(np.float32)
        sums = np.add.reduceat(self.means * counts, bounds[:-1])
        return np.asarray(sums / np.maximum(1, np.add.reduceat(counts, bounds[:-1])))


class StateReader:
    def __init__(self, options: ProbeOptions, context: Context) -> None:
        self._reader, self._layers = Reader(options, context), options.layers
        self.model = self._reader.model
        self.settings: dict[str, Any] = {
            "revision": self.model.revision,
            **options.model_dump(mode="json", include={"layers", "system_prompt", "max_kv_tokens"}),
        }
        """All that decides what a state means."""

    def read(self, parsed_traces: Sequence[ParsedTrace]) -> list[States]:
        traces = [parsed.trace for parsed in parsed_traces]
        pooled = self._reader.pooled_states(traces, [*map(_spans, parsed_traces)], self._layers)
        found = []
        for parsed, (states, counts) in zip(parsed_traces, pooled, strict=True):
            means, heads, tails = np.split(states.mean(1), 3)
            found.append(States(means, heads, tails, counts[: parsed.count]))
        return found


def _spans(parsed: ParsedTrace) -> list[tuple[int, int]]:
    """The pieces, their heads and their tails. No weights move these, so all share one pass."""
    starts, ends = parsed.offsets[:-1], parsed.offsets[1:]
    tokens = np.append(parsed.tokens.starts, ends[-1])
    head_ends = tokens.take(tokens.searchsorted(starts) + _HEAD_TOKENS, mode="clip")
    tail_starts = tokens.take(tokens.searchsorted(ends) - 1, mode="clip").clip(starts, ends)
    spans = [(starts, ends), (starts, np.minimum(head_ends, ends)), (tail_starts, ends)]
    return [span for pair in spans for span in zip(*pair, strict=True)]
