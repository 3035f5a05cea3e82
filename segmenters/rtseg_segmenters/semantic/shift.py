"""Cut where a unit's embedding moves away from that of the running segment."""

from collections.abc import Iterator, Sequence

import numpy as np

from rtseg_bench import Segment
from rtseg_segmenters.semantic.embedded import EmbeddingSegmenter
from rtseg_segmenters.semantic.options import SemanticShiftOptions


class SemanticShift(EmbeddingSegmenter[SemanticShiftOptions]):
    def openings(
        self, spans: Sequence[tuple[int, int]], vectors: Sequence[np.ndarray]
    ) -> Iterator[Segment]:
        """The first unit of each segment, scored by its cosine distance from the segment before."""
        running = None
        for span, vector in zip(spans, vectors, strict=True):
            if running is None:
                yield Segment(*span)
                running = vector
            elif (cosine := vector @ running / np.linalg.norm(running)) < self.options.threshold:
                yield Segment(*span, score=1 - float(cosine))
                running = vector
            else:
                running = running + vector
