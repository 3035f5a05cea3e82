"""The boundaries that one run has and another lacks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rtseg_bench.core.spans import boundaries
from rtseg_bench.core.traces import GoldTrace, Segment, Trace
from rtseg_bench.metrics.matching import match_boundaries
from rtseg_bench.results.model import Result

Starts = Mapping[str, Sequence[int]]
"""Where the predicted segments start, by trace."""


class ChangedBoundary(NamedTuple):
    trace: Trace
    offset: int
    gained: bool
    right: bool
    """Whether it matches a boundary of any annotator."""


def segment_starts(result: Result) -> Starts:
    """None of a result on the gold's boundaries, which holds only labels."""
    return {t.id: [start for start, _, _ in t.segments] for t in result.traces if t.segments}


def changed_boundaries(
    traces: Sequence[GoldTrace], before: Starts, after: Starts, tolerance: int
) -> Iterator[ChangedBoundary]:
    """A boundary that moved within the tolerance, and stayed right or wrong, is no change."""
    for gold in traces:
        old, new = (side.get(gold.trace.id) for side in (before, after))
        if old and new and old != new:
            sides = [_by_rightness(gold, starts, tolerance) for starts in (old, new)]
            for right in (True, False):
                pairs = match_boundaries(sides[0][right], sides[1][right], tolerance)
                for gained, side in enumerate(sides):
                    for offset in sorted(set(side[right]) - {pair[gained] for pair in pairs}):
                        yield ChangedBoundary(gold.trace, offset, bool(gained), right)


def _by_rightness(gold: GoldTrace, starts: Sequence[int], tolerance: int) -> dict[bool, list[int]]:
    text = gold.trace.text
    predicted = boundaries(text, [Segment(start, start) for start in starts])
    right = {
        matched
        for segments in gold.annotations.values()
        for _, matched in match_boundaries(boundaries(text, segments), predicted, tolerance)
    }
    return {True: sorted(right), False: [offset for offset in predicted if offset not in right]}
