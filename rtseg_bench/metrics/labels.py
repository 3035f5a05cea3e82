"""Label agreement over the characters that are not white space.

The measures take tallies that can be summed over traces: an array whose last two axes are
(agreed, gold, predicted) by label. Leading axes, such as resamples, pass through.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

from rtseg_bench.core.hashing import without_space
from rtseg_bench.core.traces import Segment

Confusion: TypeAlias = Iterable[tuple[str, str | None, int]]
"""(gold label, predicted label, characters)"""


def confusion(
    text: str, gold: Sequence[Segment], predicted: Sequence[Segment]
) -> Counter[tuple[str, str | None]]:
    """Characters by (gold label, predicted label). Text without a gold label is left out.

    >>> confusion("ab cd", [Segment(0, 5, "X")], [Segment(0, 3, "X"), Segment(3, 5)])
    Counter({('X', 'X'): 2, ('X', None): 2})
    """
    counts: Counter[tuple[str, str | None]] = Counter()
    others = iter(_stretches(predicted, len(text)))
    position, other_end, other = 0, 0, None
    for end, label in _stretches(gold, len(text)):
        while position < end:
            while other_end <= position:
                other_end, other = next(others)
            stop = min(end, other_end)
            if label is not None and (size := len(without_space(text[position:stop]))):
                counts[label, other] += size
            position = stop
    return counts


def _stretches(segments: Sequence[Segment], length: int) -> list[tuple[int, str | None]]:
    """(end, label) across the whole text. Text between two segments goes to the earlier one."""
    if not segments:
        return [(length, None)]
    ends = [*(segment.start for segment in segments), segments[-1].end, length]
    return list(zip(ends, [None, *(segment.label for segment in segments), None], strict=True))


def tallies(confusions: Sequence[Confusion]) -> tuple[list[str], np.ndarray]:
    """The labels present in the gold, and each trace's tallies of them."""
    labels = sorted({gold for cells in confusions for gold, _, _ in cells})
    column = {label: index for index, label in enumerate(labels)}
    counts = np.zeros((len(confusions), 3, len(labels)))
    for row, cells in zip(counts, confusions, strict=True):
        for gold, predicted, characters in cells:
            row[1, column[gold]] += characters
            if predicted in column:
                row[2, column[predicted]] += characters
            if predicted == gold:
                row[0, column[gold]] += characters
    return labels, counts


def accuracy(counts: np.ndarray) -> np.ndarray:
    return np.asarray(counts[..., 0, :].sum(-1) / counts[..., 1, :].sum(-1))


def kappa(counts: np.ndarray) -> np.ndarray:
    gold, predicted = counts[..., 1, :], counts[..., 2, :]
    chance = (gold * predicted).sum(-1) / gold.sum(-1) ** 2
    return np.asarray((accuracy(counts) - chance) / (1 - chance))


def macro_f1(counts: np.ndarray) -> np.ndarray:
    agreed, gold, predicted = np.moveaxis(counts, -2, 0)
    f1 = 2 * agreed / np.maximum(gold + predicted, 1)
    return np.asarray(f1.sum(-1) / (gold > 0).sum(-1))
