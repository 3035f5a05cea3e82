"""The labels of fused segments."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter

from rtseg_bench import Schema, Segment

_START = attrgetter("start")


def shared_schema(schemas: Sequence[Schema]) -> Schema | None:
    """The one that holds the labels of all, as rf holds generic's; else a new one that does."""
    labels: list[str] = []
    for schema in schemas:
        known = Schema("known", tuple(labels))
        labels += [label for label in schema.labels if not known.fits([label])]
    mixed = Schema("mixed", tuple(labels)) if labels else None
    return next((schema for schema in schemas if schema.fits(labels)), mixed)


def fused_label(
    text: str, span: Segment, members: Sequence[Sequence[Segment]], rule: str
) -> str | None:
    """Each member's segments tile the text. Any other `rule` takes the label that covers most."""
    votes: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for segments in members:
        for label, size in _overlaps(text, span, segments):
            votes[label] += 1
            sizes[label] += size
    if rule == "concat":
        return "+".join(sorted(votes)) or None
    first = votes if rule == "majority" else sizes
    return max(votes, key=lambda label: (first[label], sizes[label]), default=None)


def _overlaps(text: str, span: Segment, segments: Sequence[Segment]) -> Iterator[tuple[str, int]]:
    """The label of each segment in the span, with its characters there, white space aside."""
    first = bisect_right(segments, span.start, key=_START) - 1
    for start, end, label, _ in segments[first : bisect_left(segments, span.end, key=_START)]:
        if label:
            yield label, sum(map(len, text[max(start, span.start) : min(end, span.end)].split()))
