"""What a segmenter declares so that its steps can be returned while the trace is written.

The harness segments the latest text again as it grows, and asks the declaration what is final.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.traces import Segment


class Settled(NamedTuple):
    """Two offsets into the text that was just segmented."""

    until: int
    """Whatever follows, no boundary at or before this offset will appear, move or vanish."""
    restart: int
    """The text before this offset may be dropped: it decides nothing after `until`."""


Streaming = Callable[[str, Sequence[Segment]], Settled]
"""(the text since the last restart, its segments) -> what is settled"""


def until_last_boundary(text: str, segments: Sequence[Segment]) -> Settled:
    """For a rule that never takes a boundary back, and needs no text from before it."""
    return Settled(segments[-1].start, segments[-1].start)


@dataclass(frozen=True)
class LookAhead:
    """For a segmenter that any later text may sway. Its steps can differ from the whole text's.

    After every `stride` characters, the boundaries that have `ahead` characters after them are
    final. The segmenter sees the question, and at least `behind` characters before them.
    """

    ahead: int = 200
    behind: int = 800
    stride: int = 100

    def __post_init__(self) -> None:
        if min(self.ahead, self.behind, self.stride) < 1:
            raise InputError(f"the sizes in {self} must be at least 1")

    def __call__(self, text: str, segments: Sequence[Segment]) -> Settled:
        until = len(text) - self.ahead
        latest = max(0, until - self.behind)
        # A step's start is seldom inside a formula.
        start = max(segment.start for segment in segments if segment.start <= latest)
        return Settled(until, start if latest - start <= self.behind else latest)
