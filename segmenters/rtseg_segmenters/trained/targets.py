"""Gold, as what the models should say of each piece."""

from collections.abc import Sequence

import numpy as np

from rtseg_bench import GoldTrace, boundaries, tiled

_TOLERANCE = 3
_TYPICAL_SENTENCE = 60
# An example weighs as its source's size to this negative power: 0 pools, 1 makes sources equal.
_BALANCE = 0.7
# Sources smaller than this count as this large, so that a handful of traces cannot rule.
_SMALL_SOURCE = 2500


def boundary_targets(gold: GoldTrace, offsets: np.ndarray) -> np.ndarray:
    """The shares of the annotators who go on, and who cut, before each piece."""
    starts, votes = offsets[:-1], []
    for segments in gold.annotations.values():
        cuts = np.array(boundaries(gold.trace.text, segments))
        votes.append(
            cuts.searchsorted(starts - _TOLERANCE) < cuts.searchsorted(starts + _TOLERANCE, "right")
        )
    share = np.mean(votes, axis=0)
    targets = np.column_stack([1 - share, share])
    targets[0] = 0  # The start of the text is no boundary.
    return targets


def label_targets(
    gold: GoldTrace, offsets: np.ndarray, opens_sentence: np.ndarray, labels: Sequence[str]
) -> np.ndarray:
    """Each label's share of each piece.

    Kappa counts characters, but a long sentence is still one judgement: its weight is the root
    of its length.
    """
    text = gold.trace.text
    columns: dict[str | None, int] = {label: column for column, label in enumerate(labels)}
    covered = np.zeros((len(offsets) - 1, len(labels)))
    for segments in gold.annotations.values():
        if not (own := tiled(text, segments)):
            continue
        starts = np.array([segment.start for segment in own])
        known = np.array([columns.get(segment.label, -1) for segment in own])
        edges = np.union1d(offsets, starts)
        pieces, found = (each.searchsorted(edges[:-1], "right") - 1 for each in (offsets, starts))
        np.add.at(covered, (pieces, known[found]), np.diff(edges) * (known[found] >= 0))
    edges = offsets[np.append(opens_sentence, True)]
    lengths = np.maximum(1, np.diff(edges))[opens_sentence.cumsum() - 1, None]
    return np.asarray(covered / len(gold.annotations) / np.sqrt(_TYPICAL_SENTENCE * lengths))


def balanced(targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """The targets, weighted so that a large source does not drown the others' conventions.

    The weights add up to the effective number of examples, which the prior is set against.
    """
    sizes = np.bincount(sources, targets.sum(1))
    if not sizes.any():
        return targets
    weights = np.maximum(sizes, _SMALL_SOURCE) ** -_BALANCE
    weights *= weights @ sizes / (weights**2 @ sizes)
    return np.asarray(targets * weights[sources, None])
