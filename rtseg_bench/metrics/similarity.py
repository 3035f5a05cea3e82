"""Fournier's boundary similarity, B."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence


def boundary_similarity(gold: Sequence[int], predicted: Sequence[int], tolerance: int) -> float:
    """A near miss costs its distance over `tolerance + 1`, and a full miss costs 1.

    As in segeval, near misses are paired nearest first, then from the left.

    >>> boundary_similarity([4, 8], [5, 8], tolerance=1)
    0.75
    """
    if not gold and not predicted:
        return 1.0
    exact = set(gold) & set(predicted)
    spare = [boundary for boundary in predicted if boundary not in exact]
    near_misses = sorted(
        (abs(ours - theirs), min(ours, theirs), max(ours, theirs))
        for ours in gold
        if ours not in exact
        for theirs in spare[
            bisect_left(spare, ours - tolerance) : bisect_right(spare, ours + tolerance)
        ]
    )
    paired: set[int] = set()
    credit = float(len(exact))
    for distance, left, right in near_misses:
        if left not in paired and right not in paired:
            paired |= {left, right}
            credit += 1 - distance / (tolerance + 1)
    return credit / (len(gold) + len(predicted) - len(exact) - len(paired) // 2)
