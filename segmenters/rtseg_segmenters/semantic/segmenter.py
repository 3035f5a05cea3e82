"""The boundaries, from cached embeddings."""

from collections.abc import Iterator, Sequence

import numpy as np

from rtseg_bench import Arrays, Context, InputError, Segment, Segmenter, Trace, digest, tiled
from rtseg_segmenters.models import embeddings
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.unit_texts import unit_texts
from rtseg_segmenters.semantic.plugin import SemanticShiftOptions


class SemanticShiftSegmenter(Segmenter):
    batch_characters = 200_000

    def __init__(self, options: SemanticShiftOptions, context: Context) -> None:
        self.options = options
        self.context = context
        self.checkpoint = Checkpoint.resolve(options, context)
        self.model = self.checkpoint.info
        self._key = digest("embedding", self.checkpoint.key)

    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        units = [unit_texts(trace.text, self.options.seg_base_unit) for trace in traces]
        texts = [text for found in units for text in found.values()]
        keys = [digest(self._key, text) for text in texts]
        entries = self.context.cache.fetch(keys, texts, self._embed)
        if truncated := sum(bool(entry["truncated"]) for entry in entries):
            self.context.counts["truncated_units"] += truncated
        vectors = (entry["vector"] for entry in entries)
        return [
            tiled(trace.text, list(self._openings(list(found), vectors)))
            for trace, found in zip(traces, units, strict=True)
        ]

    def _openings(
        self, spans: Sequence[tuple[int, int]], vectors: Iterator[np.ndarray]
    ) -> Iterator[Segment]:
        """The first unit of each segment, scored by its cosine distance from the segment before."""
        running = None
        for span, vector in zip(spans, vectors, strict=False):
            if running is None:
                yield Segment(*span)
                running = vector
            elif (cosine := vector @ running / np.linalg.norm(running)) < self.options.threshold:
                yield Segment(*span, score=1 - float(cosine))
                running = vector
            else:
                running = running + vector

    def _embed(self, texts: Sequence[str]) -> list[Arrays]:
        with self.context.loading():
            model = embeddings.load(self.checkpoint)
        vectors, truncated = model.embed(texts)
        if not np.isfinite(vectors).all():
            raise InputError(
                f"{self.checkpoint.name} gives embeddings that are not finite"
                f" in {self.checkpoint.dtype}"
            )
        return [
            {"vector": vector, "truncated": np.array(cut)}
            for vector, cut in zip(vectors, truncated, strict=True)
        ]
