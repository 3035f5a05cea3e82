"""Boundary precision, recall and F1."""

from collections.abc import Sequence


def match_boundaries(
    gold: Sequence[int], predicted: Sequence[int], tolerance: int
) -> list[tuple[int, int]]:
    """A maximum one-to-one matching, as (gold, predicted) pairs.

    On a line, pairing the leftmost two that can be paired is optimal.

    >>> match_boundaries([10, 20], [8, 12, 30], tolerance=3)
    [(10, 8)]
    """
    pairs, index = [], 0
    for boundary in gold:
        while index < len(predicted) and predicted[index] < boundary - tolerance:
            index += 1
        if index < len(predicted) and predicted[index] <= boundary + tolerance:
            pairs.append((boundary, predicted[index]))
            index += 1
    return pairs


def precision_recall_f1(matched: int, gold: int, predicted: int) -> tuple[float, float, float]:
    """From counts of boundaries: all 1 if neither side has any, all 0 if one side has none.

    >>> precision_recall_f1(1, gold=1, predicted=4)
    (0.25, 1.0, 0.4)
    """
    if not gold or not predicted:
        agreed = float(gold == predicted)
        return agreed, agreed, agreed
    return matched / predicted, matched / gold, 2 * matched / (gold + predicted)
