"""Where a text's tokens meet, and segments moved to those places."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from rtseg_bench.core.traces import Segment, Span

_NOT_SPACE = re.compile(r"\S|\Z")


class TokenSegment(Segment):
    """A segment that starts and ends between tokens. It unpacks and compares as any other."""

    token_span: Span
    """The indices of its first token, and of the one after its last."""


def token_segment(
    start: int, end: int, label: str | None, score: float | None, token_span: Span
) -> TokenSegment:
    segment = TokenSegment(start, end, label, score)
    segment.token_span = token_span
    return segment


class Tokens(NamedTuple):
    """A text and its edges: its two ends, and each place between tokens where a step may start.

    No edge lies inside a character, or before a token that has no text.
    """

    text: str
    offsets: Sequence[int]
    """How many characters lie before each edge."""
    indices: Sequence[int]
    """How many tokens do."""

    def segment(
        self, first: int, last: int, label: str | None, score: float | None
    ) -> TokenSegment:
        """From one edge to another."""
        span = self.indices[first], self.indices[last]
        return token_segment(self.offsets[first], self.offsets[last], label, score, span)

    def by_edge(self, segments: Sequence[Segment]) -> dict[int, Segment]:
        """Each segment under the edge that it moves to. Of several in one token the last stays.

        That is the start of the token with its first visible character, such as " So".
        """
        text, offsets = self.text, self.offsets
        moved = {0: Segment(0, len(text))}
        for number, segment in enumerate(each for each in segments if each.start < each.end):
            if not number:
                moved[0] = segment
            elif (boundary := first_visible(text, segment.start)) < len(text):
                moved[bisect_right(offsets, boundary) - 1] = segment
        return moved


def first_visible(text: str, start: int) -> int:
    """Past any white space; the text's end if only that is left."""
    found = _NOT_SPACE.search(text, start)
    return found.start() if found else start
