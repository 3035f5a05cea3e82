"""What is counted in one segmented trace."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtseg_bench.core.schemas import NO_LABEL, label_key
from rtseg_bench.core.traces import Segment

PARTS = 10
_PART_EDGES = np.linspace(0, 1, PARTS + 1)[:, None]
# No white space lies past U+3000.
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])


class Counts(NamedTuple):
    """Each array has a row for each label. White space never counts, as in the label metrics."""

    characters: np.ndarray
    steps: np.ndarray
    places: np.ndarray
    """The sum of its characters' places, from 0 at the trace's start to 1 at its end."""
    followed_by: np.ndarray
    """How many of its steps come just before a step of each label."""
    profile: np.ndarray
    """Its share of each tenth of the trace."""


class LabelCounter:
    """Numbers the labels as it meets them. Number 0 is for text without a label."""

    def __init__(self) -> None:
        self.labels = [NO_LABEL]
        self._numbers: dict[str | None, int] = {None: 0}
        self._by_key = {label_key(NO_LABEL): 0}

    def number(self, label: str | None) -> int:
        if label is not None and label not in self._numbers:
            self._numbers[label] = self._by_key.setdefault(label_key(label), len(self.labels))
            self.labels += [label] * (self._numbers[label] == len(self.labels))
        return self._numbers[label]

    def count(self, text: str, segments: Sequence[Segment]) -> Counts:
        """A gap goes to the step before it. Text outside the first and last is in no step."""
        firsts, _, labels, _ = zip(*segments, strict=True)
        edges = np.array([0, *firsts, segments[-1].end, len(text)])
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        spaces = _IS_SPACE.take(codes, mode="clip").nonzero()[0]
        before = edges - spaces.searchsorted(edges)
        sizes = before[1:] - before[:-1]
        for label in dict.fromkeys(labels):
            self.number(label)
        numbers = np.array([0, *map(self._numbers.__getitem__, labels), 0])
        steps, known = numbers[1:-1][sizes[1:-1] > 0], len(self.labels)
        places = before / max(before[-1], 1)
        starts, ends = places[:-1], places[1:]
        reached = np.minimum(np.maximum(_PART_EDGES, starts), ends)
        overlaps = reached[1:] - reached[:-1]
        cells = (numbers * PARTS + np.arange(PARTS)[:, None]).ravel()
        return Counts(
            np.bincount(numbers, sizes, known),
            np.bincount(steps, None, known),
            np.bincount(numbers, sizes * (starts + ends) / 2, known),
            np.bincount(steps[:-1] * known + steps[1:], None, known**2).reshape(known, known),
            np.bincount(cells, overlaps.ravel() * PARTS, known * PARTS).reshape(known, PARTS),
        )


def widened(array: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """With zeros added at the ends, as for labels that were met later."""
    if array.shape == tuple(shape):
        return array
    wider = np.zeros(shape, array.dtype)
    wider[tuple(map(slice, array.shape))] = array
    return wider
