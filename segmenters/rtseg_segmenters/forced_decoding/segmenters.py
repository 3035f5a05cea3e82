"""The three engines: each reads its own signal from the one pass."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from rtseg_bench import Context, Segment, Segmenter, Trace
from rtseg_segmenters.forced_decoding.options import SurprisalOptions, TopKShiftOptions
from rtseg_segmenters.forced_decoding.rule import mean_shifts, scored_segments, strongest
from rtseg_segmenters.models.causal.options import DEFAULT_TOP_K, ReaderOptions
from rtseg_segmenters.models.causal.reader import Reader, Signals
from rtseg_segmenters.rules.punctuation import punctuation_boundaries

EngineOptions = TypeVar("EngineOptions", bound=ReaderOptions)


class _Engine(Segmenter, Generic[EngineOptions]):
    batch_characters = 20_000

    def __init__(self, options: EngineOptions, context: Context) -> None:
        self.options = options
        self.reader = Reader(options, context)
        self.model = self.reader.model

    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        found = self.reader.signals(traces, getattr(self.options, "top_k", DEFAULT_TOP_K))
        return [self.cut(trace.text, signals) for trace, signals in zip(traces, found, strict=True)]

    def cut(self, text: str, signals: Signals) -> list[Segment]:
        candidates = np.array(punctuation_boundaries(text), dtype=np.int64)
        tokens = signals.ends.searchsorted(candidates, side="right")
        held = tokens < len(signals.ends)  # A tokenizer may drop characters that it does not know.
        return scored_segments(text, candidates[held], self.scores(signals, tokens[held]))

    @abstractmethod
    def scores(self, signals: Signals, tokens: np.ndarray) -> np.ndarray:
        """The strength of a cut at each of the candidates' tokens; NaN for no cut."""


class Surprisal(_Engine[SurprisalOptions]):
    signal = "surprisal"

    def scores(self, signals: Signals, tokens: np.ndarray) -> np.ndarray:
        rises = mean_shifts(getattr(signals, self.signal), self.options.window)[tokens]
        strengths = rises if self.options.direction == "rise" else -rises
        return strongest(strengths, 100 - self.options.quantile)


class Entropy(Surprisal):
    signal = "entropy"


class TopKShift(_Engine[TopKShiftOptions]):
    def scores(self, signals: Signals, tokens: np.ndarray) -> np.ndarray:
        scores = strongest(signals.shift[tokens].astype(np.float64), self.options.quantile)
        margin = self.options.window
        return np.where((margin <= tokens) & (tokens < len(signals.ends) - margin), scores, np.nan)
