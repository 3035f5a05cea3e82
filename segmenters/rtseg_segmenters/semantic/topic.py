"""Cut where the cluster of the units' embeddings changes."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.decomposition import PCA

from rtseg_bench import Segment
from rtseg_segmenters.semantic.embedded import EmbeddingSegmenter
from rtseg_segmenters.semantic.options import TopicOptions


class Topic(EmbeddingSegmenter[TopicOptions]):
    def openings(
        self, spans: Sequence[tuple[int, int]], vectors: Sequence[np.ndarray]
    ) -> list[Segment]:
        """The units that belong to no cluster count as one topic."""
        points, smallest = np.array(vectors, np.float64), self.options.min_cluster_size
        if len(points) < 2 * smallest or (points == points[0]).all():
            return []
        reduce = PCA(min(self.options.dimensions, *points.shape), svd_solver="full")
        topics = HDBSCAN(smallest, copy=False).fit_predict(reduce.fit_transform(points))
        return [Segment(*spans[index]) for index in [0, *np.flatnonzero(np.diff(topics)) + 1]]
