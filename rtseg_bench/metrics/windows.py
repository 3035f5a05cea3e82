"""Pk and WindowDiff, in time that grows with the boundaries, not the characters."""

from collections.abc import Sequence

import numpy as np


def window_size(length: int, gold_segments: int) -> int:
    """Half the mean gold segment; halves round to even."""
    return max(2, round(length / (2 * gold_segments)))


def pk_and_windowdiff(
    gold: Sequence[int], predicted: Sequence[int], length: int, k: int
) -> tuple[float, float] | tuple[None, None]:
    """The shares of windows that differ in having a boundary, and in how many they have.

    >>> pk_and_windowdiff([4, 8], [5, 8], length=12, k=2)
    (0.2, 0.2)
    """
    windows = length - k
    if windows <= 0:
        return None, None
    sides = [np.array(side, dtype=np.int64) for side in (gold, predicted)]
    # Window i holds boundary b when i < b <= i + k, so counts change only at b - k and b.
    changes = np.concatenate([[0, windows], *sides, *(side - k for side in sides)])
    changes = np.sort(changes.clip(0, windows))
    starts, widths = changes[:-1], np.diff(changes)
    in_gold, in_predicted = (
        side.searchsorted(starts + k, "right") - side.searchsorted(starts, "right")
        for side in sides
    )
    return (
        int(widths[(in_gold > 0) != (in_predicted > 0)].sum()) / windows,
        int(widths[in_gold != in_predicted].sum()) / windows,
    )
