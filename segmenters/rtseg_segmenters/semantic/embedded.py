"""What the segmenters that read a cached embedding of each unit share."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Generic, TypeVar

import numpy as np

from rtseg_bench import Arrays, Context, InputError, Segment, Segmenter, Trace, digest, tiled
from rtseg_segmenters.models import embeddings
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.unit_texts import unit_texts
from rtseg_segmenters.semantic.options import EmbeddingOptions

OwnOptions = TypeVar("OwnOptions", bound=EmbeddingOptions)


class EmbeddingSegmenter(Segmenter, Generic[OwnOptions]):
    batch_characters = 200_000

    def __init__(self, options: OwnOptions, context: Context) -> None:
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
            tiled(trace.text, list(self.openings(list(found), list(islice(vectors, len(found))))))
            for trace, found in zip(traces, units, strict=True)
        ]

    @abstractmethod
    def openings(
        self, spans: Sequence[tuple[int, int]], vectors: Sequence[np.ndarray]
    ) -> Iterable[Segment]:
        """The first unit of each segment."""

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
