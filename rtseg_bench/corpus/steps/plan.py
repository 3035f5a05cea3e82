"""The most valuable set of boundaries whose steps have an allowed length."""

from collections import deque
from collections.abc import Sequence


def best_path(
    positions: Sequence[int], values: Sequence[int], least: int, most: int, penalty: int
) -> list[int]:
    """The places to stop at, from the first to the last, that have the largest sum of `values`.

    A step's length is from `least` to `most`. So that there always is a path, a step to the very
    next place may have any length, at a `penalty`. Time is linear.

    >>> best_path([0, 1, 3, 4, 6], [0, 9, 1, 2, 0], 2, 4, 100)
    [0, 3, 4]
    """
    totals, previous = [0], [0]
    # The places from which a step may start, with falling totals: the first is the best.
    starts: deque[int] = deque()
    entered = 0
    for end in range(1, len(positions)):
        position = positions[end]
        while entered < end and positions[entered] <= position - least:
            while starts and totals[starts[-1]] <= totals[entered]:
                starts.pop()
            starts.append(entered)
            entered += 1
        while starts and positions[starts[0]] < position - most:
            starts.popleft()
        best, total = end - 1, totals[-1] - penalty
        if starts and totals[starts[0]] >= total:
            best, total = starts[0], totals[starts[0]]
        totals.append(total + values[end])
        previous.append(best)
    path = [len(positions) - 1]
    while path[-1]:
        path.append(previous[path[-1]])
    return path[::-1]
