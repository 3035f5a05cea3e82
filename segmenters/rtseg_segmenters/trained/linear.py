"""Softmax regression over named blocks of features."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from rtseg_bench import Arrays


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

    def plus(self, rows: np.ndarray, keys: np.ndarray, values: np.ndarray) -> "Bag":
        cells = zip(self[1:], (rows, keys, values), strict=True)
        return Bag(self.height, *map(np.concatenate, cells))


class Block(NamedTuple):
    """Features that several examples may share, as the pieces of a sentence share its words."""

    features: Bag | np.ndarray
    views: np.ndarray
    """[examples, views]: the rows that an example reads, its own first; each has its weights."""
    group: Literal["words", "shape", "labels", "state"]
    """The blocks of a group are regularised alike."""


Table = Mapping[str, Block]


def probabilities(weights: Arrays, table: Table) -> np.ndarray:
    """[examples, classes]"""
    logits = weights["bias"]
    for name, block in table.items():
        own = weights[f"{name}.weights"]
        logits = logits + viewed(encoded(weights, name, block), own, block.views)
    return softmax(logits)


def encoded(weights: Arrays, name: str, block: Block) -> Any:
    """The block as a matrix: known keys as columns, or numbers standardised."""
    features = block.features
    if isinstance(features, Bag):
        keys = weights[f"{name}.keys"]
        columns = keys.searchsorted(features.keys)
        known = np.append(keys, -1)[columns] == features.keys
        cells = (features.rows[known], columns[known])
        return csr_array((features.values[known], cells), (features.height, len(keys)), np.float32)
    matrix = (features - weights[f"{name}.mean"]) / weights[f"{name}.scale"]
    if block.group == "state":  # Its length would mostly tell how few tokens were averaged.
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True) + 1e-6
    return matrix


def viewed(matrix: Any, weights: np.ndarray, views: np.ndarray) -> np.ndarray:
    """The examples' logits, given weights of shape [columns, views, classes]."""
    columns, count, classes = weights.shape
    logits = (matrix @ weights.reshape(columns, count * classes)).reshape(-1, count, classes)
    return np.asarray(logits[views, np.arange(count)].sum(1))


def softmax(logits: np.ndarray) -> np.ndarray:
    shares = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(shares / shares.sum(1, keepdims=True))
