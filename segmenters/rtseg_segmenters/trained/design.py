"""All the training examples' features, encoded for fitting."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from rtseg_bench import Arrays
from rtseg_segmenters.trained.network import Bag, Block, Group, Table, encoded

MAX_KEYS = 30_000


class Stack(NamedTuple):
    """One block of all the tables."""

    matrix: Any
    views: np.ndarray
    group: Group

    def rows(self, examples: np.ndarray) -> Any:
        """[examples, views * columns]"""
        return self.matrix[self.views[examples].ravel()].reshape(len(examples), -1)


class Design:
    def __init__(self, tables: Iterable[Table], questions: np.ndarray) -> None:
        """`questions` numbers the question of each example of the tables, in order."""
        tables = list(tables)
        self.encoding: Arrays = {}
        self.stacks: dict[str, Stack] = {}
        for name, (features, _, group) in tables[0].items():
            blocks = [table[name] for table in tables]
            if isinstance(features, Bag):
                self.encoding[f"{name}.keys"] = _common_keys(blocks, questions)
            else:
                self.encoding[f"{name}.mean"], self.encoding[f"{name}.scale"] = _moments(blocks)
            matrices = [encoded(self.encoding, name, block) for block in blocks]
            firsts = np.cumsum([0, *(matrix.shape[0] for matrix in matrices)])
            views = [block.views + first for block, first in zip(blocks, firsts, strict=False)]
            if isinstance(features, Bag):
                matrix = sparse.vstack([each.tocsr() for each in matrices])
            else:
                matrix = np.concatenate(matrices)
            self.stacks[name] = Stack(matrix, np.concatenate(views), group)


def _moments(blocks: Sequence[Block]) -> tuple[np.ndarray, np.ndarray]:
    matrix = np.concatenate([np.asarray(block.features) for block in blocks])
    spread = matrix.std(0, dtype=np.float64)
    # The floor keeps a column that hardly varied in training from ruling where it does.
    scale = np.maximum(spread, np.median(spread) / 2) + 1e-3
    if blocks[0].group != "state":
        scale *= len(scale) ** 0.5
    return matrix.mean(0, dtype=np.float64).astype(np.float32), scale.astype(np.float32)


def _common_keys(blocks: Sequence[Block], questions: np.ndarray) -> np.ndarray:
    """What occurs under one question alone tells nothing about the next."""
    pairs, first = [], 0
    for bag, views, _ in blocks:
        assert isinstance(bag, Bag)
        of_row = np.full(bag.height, -1)
        of_row[views[:, 0]] = questions[first : (first := first + len(views))]
        # A row that no example reads has -1, which makes its pairs negative.
        pairs.append(bag.keys.astype(np.int64) << 31 | of_row[bag.rows])
    ranked = np.sort(np.concatenate(pairs))
    found, counts = np.unique(ranked[np.diff(ranked, prepend=-1) > 0] >> 31, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:MAX_KEYS]
    least = 1 if questions.min() == questions.max() else 2
    return np.sort(found[commonest[counts[commonest] >= least]]).astype(np.uint32)
