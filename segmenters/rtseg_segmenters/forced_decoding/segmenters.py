"""The segmenters: each reads its own signal from the one pass."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from rtseg_bench import Context, Segment, Segmenter, Trace
from rtseg_segmenters.forced_decoding.options import (
    ConfidenceOptions,
    SeparatorOptions,
    SurprisalOptions,
    TopKShiftOptions,
)
from rtseg_segmenters.forced_decoding.rule import (
    cut_before_tokens,
    mean_shifts,
    scaled_shifts,
    scored_segments,
    strongest,
    token_starts,
)
from rtseg_segmenters.models.causal.options import DEFAULT_TOP_K, ReaderOptions
from rtseg_segmenters.models.causal.reader import Reader, SeparatorGaps, Signals
from rtseg_segmenters.rules.punctuation import punctuation_boundaries

OwnOptions = TypeVar("OwnOptions", bound=ReaderOptions)
_PRIORS = dict.fromkeys(".!?;:\n\r", 1.0) | dict.fromkeys(",\t", 0.5)


class _ForcedDecoding(Segmenter, Generic[OwnOptions]):
    batch_characters = 20_000

    def __init__(self, options: OwnOptions, context: Context) -> None:
        self.options = options
        self.reader = Reader(options, context)
        self.model = self.reader.model


class _AtPunctuation(_ForcedDecoding[OwnOptions]):
    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        found = self.reader.signals(traces, getattr(self.options, "top_k", DEFAULT_TOP_K))
        return [self.cut(trace.text, signals) for trace, signals in zip(traces, found, strict=True)]

    def cut(self, text: str, signals: Signals) -> list[Segment]:
        candidates, tokens = candidate_tokens(text, signals.ends)
        return scored_segments(text, candidates, self.scores(signals, tokens))

    @abstractmethod
    def scores(self, signals: Signals, tokens: np.ndarray) -> np.ndarray:
        """The strength of a cut at each of the candidates' tokens; NaN for no cut."""


def candidate_tokens(text: str, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The boundaries at punctuation, and the token that holds each one's first character."""
    candidates = np.array(punctuation_boundaries(text), dtype=np.int64)
    tokens = ends.searchsorted(candidates, side="right")
    held = tokens < len(ends)  # A tokenizer may drop characters that it does not know.
    return candidates[held], tokens[held]


class Surprisal(_AtPunctuation[SurprisalOptions]):
    def scores(self, signals: Signals, tokens: np.ndarray) -> np.ndarray:
        rises = self.rises(signals)[tokens]
        strengths = rises if self.options.direction == "rise" else -rises
        return strongest(strengths, 100 - self.options.quantile)

    def rises(self, signals: Signals) -> np.ndarray:
        return mean_shifts(signals.surprisal, self.options.window)


class Entropy(Surprisal):
    def rises(self, signals: Signals) -> np.ndarray:
        return mean_shifts(signals.entropy, self.options.window)


class Flatness(Surprisal):
    def rises(self, signals: Signals) -> np.ndarray:
        return scaled_shifts(signals.surprisal, self.options.window)


class TopKShift(_AtPunctuation[TopKShiftOptions]):
    def scores(self, signals: Signals, tokens: np.ndarray) -> np.ndarray:
        scores = strongest(signals.shift[tokens].astype(np.float64), self.options.quantile)
        margin = self.options.window
        return np.where((margin <= tokens) & (tokens < len(signals.ends) - margin), scores, np.nan)


class Confidence(_ForcedDecoding[ConfidenceOptions]):
    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        return [*map(self.cut, (trace.text for trace in traces), self.reader.signals(traces))]

    def cut(self, text: str, signals: Signals) -> list[Segment]:
        scores = strongest(signals.surprisal.astype(np.float64), 100 - self.options.quantile)
        return cut_before_tokens(text, signals.ends, scores)


class Separator(_ForcedDecoding[SeparatorOptions]):
    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        found = self.reader.separator_gaps(traces)
        return [*map(self.cut, (trace.text for trace in traces), found)]

    def cut(self, text: str, signals: SeparatorGaps) -> list[Segment]:
        gap = signals.gap.astype(np.float64)
        z = (gap - gap.mean()) / (gap.std() or 1) if len(gap) else gap
        starts = token_starts(signals.ends).tolist()
        priors = np.array([_PRIORS.get(text[start - 1 : start], 0) for start in starts])
        scores = strongest(z + self.options.prior_weight * priors, self.options.quantile)
        for token in np.flatnonzero(~np.isnan(scores)).tolist():
            if token and not np.isnan(scores[token - 1]):
                scores[token] = np.nan
        return cut_before_tokens(text, signals.ends, scores)
