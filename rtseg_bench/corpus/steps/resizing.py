"""One trace's segments, merged at the weakest boundaries and split at the strongest places."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import groupby, pairwise

import numpy as np

from rtseg_bench.core.traces import Segment
from rtseg_bench.corpus.steps.plan import best_path
from rtseg_bench.corpus.steps.tokens import Tokens, TokenSegment, first_visible
from rtseg_bench.plugins.registry import installed

# Dropping a boundary makes room for two others at most, so a factor of three keeps the stronger.
_FACTOR = 3
_RANKS = 40
_COST_OF_A_NEW_BOUNDARY = 1000 * _FACTOR ** (_RANKS + 2)
_STOPS = tuple(".!?\u3002\uff01\uff1f")
_LONGEST_GAP = 24


class Resizing:
    """Places are the numbers of edges. Rating them is slow, so it is done only where needed."""

    def __init__(self, tokens: Tokens, segments: Mapping[int, Segment]) -> None:
        self.tokens, self.segments = tokens, segments
        self.edges = [*segments, len(tokens.offsets) - 1]
        self.own_values = self._own_values()
        self.rated: set[int] = set()
        self.strengths: dict[int, int] = {}

    def steps(self, least: int, most: int) -> list[TokenSegment]:
        indices, every = self.tokens.indices, set(range(len(self.segments)))
        # The shortest step can be no longer than the mean of the fewest steps.
        least = min(least, indices[-1] // max(1, -(-indices[-1] // most)))
        sizes = enumerate(indices[last] - indices[first] for first, last in pairwise(self.edges))
        self._rate({number for number, size in sizes if size > most})
        reach = 1
        while True:
            spans = self._plan(least, most)
            short = [span for span in spans if indices[span[1]] - indices[span[0]] < least]
            if not short:
                return [self._step(*span) for span in spans]
            if self.rated == every:
                least = least * 9 // 10
            near = (self._segments_in(*span) for span in short)
            self._rate({n for own in near for n in range(own.start - reach, own.stop + reach)})
            reach = min(2 * reach, len(every))

    def _own_values(self) -> dict[int, int]:
        """The segmenter's boundaries rank by their score, a change of label, then the layout."""
        text, keys = self.tokens.text, {}
        for (_, before), (edge, after) in pairwise(self.segments.items()):
            score = np.inf if after.score is None else after.score
            keys[edge] = score, before.label != after.label, _layout(text, after.start)
        ranked = sorted(set(keys.values()))
        scale = min(1, _RANKS / max(len(ranked), 1))
        values = {key: int(1000 * _FACTOR ** (rank * scale)) for rank, key in enumerate(ranked)}
        return {0: 0, self.edges[-1]: 0} | {edge: values[key] for edge, key in keys.items()}

    def _rate(self, numbers: set[int]) -> None:
        """Adds the places inside these segments. A token is as strong as its best character."""
        wanted = sorted(n for n in numbers - self.rated if 0 <= n < len(self.segments))
        self.rated.update(wanted)
        for _, group in groupby(enumerate(wanted), key=lambda pair: pair[1] - pair[0]):
            run = [number for _, number in group]
            first, last = self.edges[run[0]], self.edges[run[-1] + 1]
            if last - first > 1:
                offsets = np.asarray(self.tokens.offsets[first : last + 1])
                text = self.tokens.text[offsets[0] : offsets[-1]]
                ratings = np.zeros(len(text), np.int64)
                for rate in installed().cut_raters:
                    ratings += rate(text)
                strengths = np.maximum.reduceat(ratings, offsets[:-1] - offsets[0])
                self.strengths.update(zip(range(first, last), strengths.tolist(), strict=True))

    def _plan(self, least: int, most: int) -> list[tuple[int, int]]:
        levels = sorted(set(self.strengths.values()), reverse=True)
        costs = {each: _COST_OF_A_NEW_BOUNDARY * _FACTOR**n for n, each in enumerate(levels)}
        values = {place: -costs[each] for place, each in self.strengths.items()} | self.own_values
        places, indices = sorted(values), self.tokens.indices
        path = best_path(
            [indices[place] for place in places],
            [values[place] for place in places],
            least,
            most,
            len(places) * _COST_OF_A_NEW_BOUNDARY * _FACTOR ** len(levels),
        )
        return list(pairwise(places[number] for number in path))

    def _segments_in(self, first: int, last: int) -> range:
        return range(bisect_right(self.edges, first) - 1, bisect_left(self.edges, last))

    def _step(self, first: int, last: int) -> TokenSegment:
        """It takes the label that covers most of it."""
        edges, offsets = self.edges, self.tokens.offsets
        parts = self._segments_in(first, last)
        labels = [self.segments[edge].label for edge in edges[parts.start : parts.stop]]
        sizes = dict.fromkeys(labels, 0)
        if len(sizes) > 1:
            for n, label in zip(parts, labels, strict=True):
                sizes[label] += offsets[min(edges[n + 1], last)] - offsets[max(edges[n], first)]
        score = self.segments[first].score if first in self.segments else None
        return self.tokens.segment(first, last, max(sizes, key=sizes.__getitem__), score)


def _layout(text: str, start: int) -> int:
    """2 after a blank line, 1 after a line end or a sentence's last mark, and otherwise 0."""
    boundary = first_visible(text, start)
    before = text[max(0, boundary - _LONGEST_GAP) : boundary]
    visible = before.rstrip()
    return min(2, before.count("\n", len(visible))) or visible.endswith(_STOPS)
