"""One trace's segments, resized: merged at the weakest cuts and split at the strongest places."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.traces import Segment
from rtseg_bench.corpus.steps.plan import best_path
from rtseg_bench.corpus.steps.tokens import TokenCounter
from rtseg_bench.plugins.registry import installed

# Dropping a cut makes room for two others at most, so a factor of three keeps the stronger one.
_FACTOR = 3
_RANKS = 40
_COST_OF_A_NEW_CUT = _FACTOR ** (_RANKS + 2)


class Resizing:
    def __init__(
        self, text: str, segments: Sequence[Segment], counts: Sequence[int], counter: TokenCounter
    ) -> None:
        self.text, self.segments, self.counter = text, segments, counter
        self.starts = [segment.start for segment in segments]
        self.counts = {segment[:2]: count for segment, count in zip(segments, counts, strict=True)}
        spans = np.array(counter.spans(text), np.int64).reshape(-1, 2)
        self.token_starts, self.token_ends = np.maximum.accumulate(spans).T
        self.strengths = np.zeros(len(text), np.int64)
        for rate in installed().cut_raters:
            self.strengths += rate(text)
        self.own_values = self._own_values()

    def steps(self, least: int, most: int) -> list[Segment]:
        tokens = len(self.token_ends)
        if tokens <= min(least, most):
            return [self._step(0, len(self.text))]
        # Between tokens any place will do; inside one, only a place that is better than none.
        usable = self.strengths > self.strengths.min()
        usable[1:] &= self.strengths[1:] > self.strengths[:-1]
        usable[self.token_starts[self.token_starts < len(self.text)]] = True
        levels = np.unique(self.strengths[usable])[::-1].tolist()
        # The shortest step can be no longer than the mean of the fewest steps.
        least = min(least, tokens // -(-tokens // most))
        while True:
            for weakest in (levels[0] + 1, *levels):
                places = np.flatnonzero(usable & (self.strengths >= weakest))
                if edges := self._edges(places, least, most):
                    return [self._step(*span) for span in pairwise(edges)]
            if not least:
                raise InputError(f"a single character has more than {most} tokens")
            least = least * 9 // 10

    def _own_values(self) -> dict[int, int]:
        """The segmenter's cuts rank by their score, then a change of label, then the text."""
        keys = {
            after.start: (
                np.inf if after.score is None else after.score,
                before.label != after.label,
                int(self.strengths[self._first_visible(after)]),
            )
            for before, after in pairwise(self.segments)
        }
        ranks = {key: rank for rank, key in enumerate(sorted(set(keys.values())))}
        scale = min(1, _RANKS / max(len(ranks), 1))
        return {cut: int(1000 * _FACTOR ** (ranks[key] * scale)) for cut, key in keys.items()}

    def _first_visible(self, segment: Segment) -> int:
        visible = self.text[segment.start : segment.end].lstrip()
        return segment.end - len(visible) if visible else segment.start

    def _edges(self, new_places: np.ndarray, least: int, most: int) -> list[int] | None:
        """Plans with the whole text's tokens, counts the steps alone, and replans if need be."""
        array = np.union1d(new_places, [*self.starts, len(self.text)])
        places: list[int] = array.tolist()
        weakness = (self.strengths.max() - self.strengths[array[:-1]]).tolist()
        costs = [1000 * _COST_OF_A_NEW_CUT * _FACTOR**level for level in range(max(weakness) + 1)]
        values = [
            self.own_values.get(place) or -costs[level]
            for place, level in zip(places, weakness, strict=False)
        ] + [0]
        # A token that a cut goes through counts on both sides.
        before = self.token_ends.searchsorted(array, "right")
        through = self.token_starts.searchsorted(array)
        index = {place: number for number, place in enumerate(places)}
        measured: dict[int, dict[int, bool]] = defaultdict(dict)
        news, bias, attempts = list(self.counts), 0, 0
        while True:
            for start, end in news:
                if start in index and end in index:
                    measured[index[end]][index[start]] = least <= self.counts[start, end] <= most
            # Plans that keep failing stay further from the limits, so that the attempts are few.
            margin = min(attempts // 3, (most - least) // 4)
            firsts = before.searchsorted(through + bias - (most - margin))
            stops = before.searchsorted(through + bias - (least + margin), "right")
            path = best_path(
                values, list(zip(firsts.tolist(), stops.tolist(), strict=True)), measured
            )
            if path is None:
                return None
            edges = [places[number] for number in path]
            news = [span for span in pairwise(edges) if span not in self.counts]
            counts = self.counter.counts([self.text[start:end] for start, end in news])
            self.counts.update(zip(news, counts, strict=True))
            if all(least <= count <= most for count in counts):
                return edges
            # Some tokenizers start every text with a token of their own.
            alone = np.array([self.counts[span] for span in pairwise(edges)])
            bias = int(np.median(alone - (through[path[1:]] - before[path[:-1]])))
            attempts += 1

    def _step(self, start: int, end: int) -> Segment:
        """It takes the label that covers most of it."""
        parts = self.segments[bisect_right(self.starts, start) - 1 : bisect_left(self.starts, end)]
        sizes: Counter[str | None] = Counter()
        for part in parts:
            sizes[part.label] += min(part.end, end) - max(part.start, start)
        score = parts[0].score if parts[0].start == start else None
        return Segment(start, end, sizes.most_common(1)[0][0], score)
