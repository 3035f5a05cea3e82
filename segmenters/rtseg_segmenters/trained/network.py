"""Softmax regression over named blocks of features, with one hidden layer beside it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from scipy.sparse import coo_array

from rtseg_bench import Arrays

Group = Literal["words", "shape", "labels", "state"]


class Bag(NamedTuple):
    """A sparse matrix whose columns are named by hashes."""

    height: int
    rows: np.ndarray
    keys: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, value: float, *columns: np.ndarray) -> Self:
        """Each row has its key from each column."""
        height, keys = len(columns[0]), np.concatenate(columns)
        rows = np.tile(np.arange(height), len(columns))
        return cls(height, rows, keys, np.full(len(keys), value))

    def plus(self, *cells: tuple[np.ndarray, np.ndarray, np.ndarray]) -> "Bag":
        """With more rows, keys and values."""
        rows, keys, values = zip(self[1:], *cells, strict=True)
        return Bag(
            self.height,
            np.concatenate(rows, dtype=np.int32),
            np.concatenate(keys),
            np.concatenate(values, dtype=np.float32),
        )


class Block(NamedTuple):
    """Features that several examples may share, as the pieces of a sentence share its words."""

    features: Bag | np.ndarray
    views: np.ndarray
    """[examples, views]: the rows that an example reads, its own first; each has its weights."""
    group: Group
    """The blocks of a group are regularised alike."""


Table = Mapping[str, Block]


def side_by_side(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Single columns and groups of them, as one matrix."""
    return np.hstack([each.reshape(len(each), -1) for each in columns], dtype=np.float32)


def probabilities(weights: Arrays, table: Table) -> np.ndarray:
    """[examples, classes]. A block's weights lead to the classes, and then to any hidden units."""
    sums = np.tile(weights["bias"], (len(next(iter(table.values())).views), 1))
    for name, block in table.items():
        if (own := weights.get(f"{name}.weights")) is not None:
            columns, views, width = own.shape
            terms = _product(encoded(weights, name, block), own.reshape(columns, views * width))
            for view, rows in enumerate(block.views.T):
                sums[:, :width] += terms[rows, view * width : (view + 1) * width]
    if "output" not in weights:
        return softmax(sums)
    logits, hidden = np.hsplit(sums, [weights["output"].shape[1]])
    return softmax(logits + _product(np.maximum(hidden, 0), weights["output"]))


def encoded(weights: Arrays, name: str, block: Block) -> Any:
    """The block as a matrix: known keys as columns, or numbers standardised."""
    features = block.features
    if isinstance(features, Bag):
        keys = weights[f"{name}.keys"]
        columns = keys.searchsorted(features.keys)
        known = np.flatnonzero(np.append(keys, -1)[columns] == features.keys)
        cells = (features.rows[known], columns[known].astype(np.int32))
        return coo_array((features.values[known], cells), (features.height, len(keys)), np.float32)
    matrix = (features - weights[f"{name}.mean"]) / weights[f"{name}.scale"]
    if block.group == "state":  # Its length would mostly tell how few tokens were averaged.
        matrix /= np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None] + 1e-6
    return matrix


def softmax(logits: np.ndarray) -> np.ndarray:
    shares = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(shares / shares.sum(1, keepdims=True))


def _product(matrix: Any, weights: np.ndarray) -> np.ndarray:
    """A row at a time: the rounding of one large product would depend on the batch."""
    if isinstance(matrix, np.ndarray):
        return np.asarray(matrix[:, None] @ weights)[:, 0]
    return np.asarray(matrix @ weights)
