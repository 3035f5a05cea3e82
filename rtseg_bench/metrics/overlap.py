"""Segment intersection over union."""

from collections.abc import Sequence

import numpy as np


def segment_iou(gold: Sequence[int], predicted: Sequence[int], length: int) -> float:
    """The mean, over gold segments, of the best overlap with a predicted one.

    >>> segment_iou([5], [], length=10)
    0.5
    """
    gold_edges, predicted_edges = (np.array([0, *side, length]) for side in (gold, predicted))
    # Between two neighbouring edges lies the whole intersection of one pair of segments.
    edges = np.array(sorted({0, *gold, *predicted, length}))
    shared = np.diff(edges)
    in_gold = gold_edges.searchsorted(edges[:-1], "right") - 1
    in_predicted = predicted_edges.searchsorted(edges[:-1], "right") - 1
    union = np.diff(gold_edges)[in_gold] + np.diff(predicted_edges)[in_predicted] - shared
    best = np.maximum.reduceat(shared / union, edges.searchsorted(gold_edges[:-1]))
    return float(best.mean())
