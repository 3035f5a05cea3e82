"""What `RTSeg` returns."""

from collections.abc import Sequence
from typing import Any, Self

from rtseg_bench import Segment, TokenSegment, segments_html


class Segmentation(tuple[list[tuple[int, int]], list[str]]):
    """Unpacks as `(offsets, labels)`, and shows itself in colour in a notebook."""

    text: str
    segments: Sequence[Segment]

    def __new__(cls, text: str, segments: Sequence[Segment]) -> Self:
        offsets = [(segment.start, segment.end) for segment in segments]
        self = super().__new__(cls, (offsets, [segment.label or "UNK" for segment in segments]))
        self.text, self.segments = text, segments
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.text, self.segments

    @property
    def offsets(self) -> list[tuple[int, int]]:
        return self[0]

    @property
    def labels(self) -> list[str]:
        return self[1]

    @property
    def steps(self) -> list[str]:
        """The segments' texts, which join back into the trace."""
        return [self.text[start:end] for start, end in self.offsets]

    @property
    def token_spans(self) -> list[tuple[int, int]] | None:
        """Each step's `(start, end)` in tokens; None without a tokenizer."""
        spans = [each.token_span for each in self.segments if isinstance(each, TokenSegment)]
        return spans if len(spans) == len(self.segments) else None

    def _repr_html_(self) -> str:
        return segments_html(self.text, self.segments)


class Segmentations(list[Segmentation]):
    """One for each row of token ids."""

    step_index: Any
    """For each row and token, the number of its step, or -1 for padding.

    A tensor on the ids' device if they were a tensor, and otherwise a numpy array.
    """
