"""The most valuable set of cuts whose steps all have an allowed length."""

from collections import deque
from collections.abc import Mapping, Sequence


def best_path(
    values: Sequence[int],
    windows: Sequence[tuple[int, int]],
    measured: Mapping[int, Mapping[int, bool]],
) -> list[int] | None:
    """The places to stop at, from the first to the last, that have the largest sum of `values`.

    A step that ends at place j may start in `range(*windows[j])`; neither end of a window ever
    moves back. `measured[j][i]` overrules that for the step from i to j. Time is linear.
    """
    totals: dict[int, int] = {0: 0}
    previous = {}
    # The reachable places in the window, with falling totals: the first is the best start.
    starts: deque[int] = deque()
    entered = 0
    for end in range(1, len(values)):
        first, stop = windows[end]
        while entered < min(stop, end):
            if entered in totals:
                while starts and totals[starts[-1]] <= totals[entered]:
                    starts.pop()
                starts.append(entered)
            entered += 1
        while starts and starts[0] < first:
            starts.popleft()
        best = starts[0] if starts else None
        if known := measured.get(end):
            choices = [] if best is None else [best]
            if best is not None and not known.get(best, True):
                choices = [i for i in range(first, entered) if i in totals and known.get(i, True)]
            choices += [i for i, fits in known.items() if fits and i in totals]
            best = max(reversed(choices), key=totals.__getitem__, default=None)
        if best is not None:
            totals[end], previous[end] = totals[best] + values[end], best
    path = [len(values) - 1]
    if path[0] not in totals:
        return None
    while path[-1]:
        path.append(previous[path[-1]])
    return path[::-1]
