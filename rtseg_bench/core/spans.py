"""Checking segments, and moving between segments and boundaries."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import itemgetter

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import without_space
from rtseg_bench.core.schemas import NO_LABEL, Schema, label_key
from rtseg_bench.core.traces import MAX_TRACE_CHARACTERS, Prediction, Segment, Span

_NOT_SPACE = re.compile(r"\S")
NOT_LABELS = ("", label_key(NO_LABEL))


def check_length(text: str) -> None:
    if len(text) > MAX_TRACE_CHARACTERS:
        raise InputError(
            f"the trace has {len(text):,} characters; the limit is {MAX_TRACE_CHARACTERS:,}"
        )


def validate_segments(
    text: str, segments: Iterable[Segment], schema: Schema | None
) -> list[Segment]:
    """The segments in order, with labels spelt as in `schema`. They may leave gaps."""
    result = []
    length, previous_end = len(text), 0
    spelt: dict[str | None, str | None] = {None: None}
    for segment in sorted(segments, key=itemgetter(0, 1)):
        start, end, label, score = segment
        if end < start:
            raise InputError(f"span {start}-{end} is reversed")
        if start < 0 or end > length:
            raise InputError(f"span {start}-{end} lies outside the text ({length} characters)")
        if start < previous_end:
            raise InputError(f"span {start}-{end} overlaps the one that ends at {previous_end}")
        if label is not None and label not in spelt:
            is_label = label_key(label) not in NOT_LABELS
            spelt[label] = (schema.spell(label) if schema else label) if is_label else None
        own = spelt[label]
        result.append(segment if own == label else Segment(start, end, own, score))
        previous_end = end
    return result


def label_counts(segmentations: Iterable[Iterable[Segment]]) -> Counter[str]:
    """How many segments have each label, in the order of first use."""
    used = Counter(segment.label for segments in segmentations for segment in segments)
    return Counter({k: n for k, n in used.items() if k and label_key(k) not in NOT_LABELS})


def is_unanswered(text: str, segments: Sequence[Segment]) -> bool:
    """Whether text that is not blank got no segment."""
    return not any(start < end for start, end, *_ in segments) and bool(text.strip())


def checked_prediction(text: str, segments: Iterable[Segment], schema: Schema | None) -> Prediction:
    """Invalid segments raise, and an empty answer is a failure."""
    valid = validate_segments(text, segments, schema)
    return (
        Prediction.failed("it gave no segment") if is_unanswered(text, valid) else Prediction(valid)
    )


def labelled_by_overlap(
    text: str, spans: Sequence[Span], segments: Sequence[Segment]
) -> list[str | None]:
    """For each span, the label that covers most of it, white space aside.

    >>> labelled_by_overlap("a bcd", [(0, 5)], [Segment(0, 2, "X"), Segment(2, 5, "Y")])
    ['Y']
    """
    segments = tiled(text, segments)
    starts, labels = [segment.start for segment in segments], []
    for start, end in spans:
        sizes: Counter[str | None] = Counter({None: 0})
        for part in segments[max(bisect_right(starts, start) - 1, 0) : bisect_left(starts, end)]:
            sizes[part.label] += len(
                without_space(text[max(part.start, start) : min(part.end, end)])
            )
        labels.append(max(sizes, key=sizes.__getitem__))
    return labels


def boundaries(text: str, segments: Sequence[Segment]) -> list[int]:
    """Where each segment but the first starts, moved past white space, each place once.

    >>> boundaries("Plan it. Do it.", [Segment(0, 8), Segment(8, 15)])
    [9]
    """
    starts = [-1]
    for segment in segments:
        if segment.start > starts[-1]:
            found = _NOT_SPACE.search(text, segment.start)
            if found is None:
                break
            starts.append(found.start())
    return starts[2:]


def segments_from_cuts(text: str, cuts: Iterable[int]) -> list[Segment]:
    """Unlabelled segments that tile `text`, cut at the given increasing offsets."""
    return [Segment(start, end) for start, end in pairwise([0, *cuts, len(text)]) if start < end]


def tiled(text: str, segments: Sequence[Segment]) -> list[Segment]:
    """The segments stretched to cover `text`; a gap goes to the segment before it."""
    kept = [segment for segment in segments if segment.start < segment.end]
    if not kept:
        return segments_from_cuts(text, [])
    edges = [0, *(segment.start for segment in kept[1:]), len(text)]
    return [
        Segment(start, end, segment.label, segment.score)
        for segment, (start, end) in zip(kept, pairwise(edges), strict=True)
    ]


def gaps(text: str, segments: Sequence[Segment]) -> list[tuple[int, int]]:
    """The stretches of `text` that no segment covers."""
    ends = [0, *(segment.end for segment in segments)]
    starts = [*(segment.start for segment in segments), len(text)]
    return [(end, start) for end, start in zip(ends, starts, strict=True) if end < start]
