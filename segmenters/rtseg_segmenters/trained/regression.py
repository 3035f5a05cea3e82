"""Fitting the softmax regression to soft, weighted targets."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from rtseg_bench import Arrays
from rtseg_segmenters.trained.linear import Bag, Table, encoded, softmax, viewed

MAX_KEYS = 50_000
_SOLVER = {"maxiter": 100, "maxcor": 5, "ftol": 3e-5}
_TYPICAL_VARIANCE = 0.05
_BIAS_STD = 3.0
# An example's own row may weigh more than those around it.
_VIEW_STDS = np.array([[1], [0.5], [0.5]])


class TrainingExamples(NamedTuple):
    """One trace's examples."""

    question: str
    table: Table
    targets: np.ndarray
    """[examples, classes]; a row's sum is the example's weight."""


class _Stack(NamedTuple):
    """One block of all the lessons."""

    matrix: Any
    views: np.ndarray
    group: str
    readers: Any
    """Sums the examples that read each row in each view."""

    def summed(self, matrix: Any, values: np.ndarray) -> np.ndarray:
        """[columns, views, classes]: the examples' values, times the rows that they read."""
        by_row = (self.readers @ values).reshape(matrix.shape[0], -1)
        return np.reshape(matrix.T @ by_row, (-1, self.views.shape[1], values.shape[1]))


class Regression:
    def __init__(self, examples: Sequence[TrainingExamples]) -> None:
        names = examples[0].table
        self._encoding = {key: a for name in names for key, a in _encoding(name, examples).items()}
        self._stacks = {name: _stacked(self._encoding, name, examples) for name in names}
        self._targets = np.concatenate(
            [trace_examples.targets for trace_examples in examples], dtype=np.float32
        )
        self._totals = self._targets.sum(1, keepdims=True)

        variances = np.full_like(self._targets, _TYPICAL_VARIANCE) * self._totals
        curvatures = [stack.summed(stack.matrix**2, variances) for stack in self._stacks.values()]
        self._shapes = [curvature.shape for curvature in curvatures]
        self._curvature = _packed(variances.sum(0), curvatures)
        self._latest = np.zeros(len(self._curvature))

    def fit(self, prior_stds: Mapping[str, float]) -> Arrays:
        """The likeliest weights under a normal prior with these spreads for the groups."""
        priors = [
            np.broadcast_to(prior_stds[stack.group] * _VIEW_STDS[: shape[1]], shape)
            for stack, shape in zip(self._stacks.values(), self._shapes, strict=True)
        ]
        precision = _packed(np.full(self._targets.shape[1], _BIAS_STD), priors) ** -2
        # In these units the loss curves about alike for all weights, which saves iterations.
        units = (precision + self._curvature) ** -0.5

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            weights = point * units
            loss, slopes = self._loss(weights)
            pull = weights * precision
            return loss + weights @ pull / 2, (slopes + pull) * units

        # The last fit is a near start for the next spreads.
        start = self._latest / units
        best = minimize(objective, start, jac=True, method="L-BFGS-B", options=_SOLVER)
        self._latest = best.x * units
        bias, parts = self._unpacked(self._latest)
        named = zip(self._stacks, parts, strict=True)
        rounded = {f"{name}.weights": part.astype(np.float16) for name, part in named}
        return self._encoding | rounded | {"bias": bias}

    def _loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        stacks = self._stacks.values()
        logits, parts = self._unpacked(weights)
        for stack, part in zip(stacks, parts, strict=True):
            logits = logits + viewed(stack.matrix, part, stack.views)
        shares = softmax(logits)
        errors = shares * self._totals - self._targets
        slopes = _packed(errors.sum(0), [stack.summed(stack.matrix, errors) for stack in stacks])
        return log_loss(self._targets, shares), slopes

    def _unpacked(self, weights: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        ends = np.cumsum([self._targets.shape[1], *map(np.prod, self._shapes)])
        bias, *parts = np.split(weights.astype(np.float32), ends[:-1])
        return bias, [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]


def _packed(bias: np.ndarray, parts: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([bias, *parts], axis=None)


def log_loss(targets: np.ndarray, shares: np.ndarray) -> float:
    return float(-(targets * np.log(shares + 1e-30)).sum(dtype=np.float64))


def _encoding(name: str, examples: Sequence[TrainingExamples]) -> Arrays:
    dense, keys = [], defaultdict(list)
    for trace_examples in examples:
        features = trace_examples.table[name].features
        if isinstance(features, Bag):
            keys[trace_examples.question].append(features.keys)
        else:
            dense.append(features)
    if dense:
        matrix = np.concatenate(dense)
        spread = matrix.std(0)
        # The floor keeps a column that hardly varied in training from ruling where it does.
        scale = np.maximum(spread, np.median(spread) / 2) + 1e-3
        if examples[0].table[name].group != "state":
            scale *= matrix.shape[1] ** 0.5
        return {f"{name}.mean": matrix.mean(0), f"{name}.scale": scale}
    # What occurs under one question alone tells nothing about the next.
    each = [np.unique(np.concatenate(own)) for own in keys.values()]
    found, counts = np.unique(np.concatenate(each), return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:MAX_KEYS]
    return {f"{name}.keys": np.sort(found[commonest[counts[commonest] >= min(2, len(keys))]])}


def _stacked(weights: Arrays, name: str, examples: Sequence[TrainingExamples]) -> _Stack:
    blocks = [trace_examples.table[name] for trace_examples in examples]
    matrices = [encoded(weights, name, block) for block in blocks]
    offsets = np.cumsum([0, *(matrix.shape[0] for matrix in matrices)])
    views = np.concatenate([b.views + first for b, first in zip(blocks, offsets, strict=False)])
    height, count = views.shape
    cells = ((views * count + np.arange(count)).ravel(), np.arange(height).repeat(count))
    return _Stack(
        sparse.vstack(matrices) if sparse.issparse(matrices[0]) else np.concatenate(matrices),
        views,
        blocks[0].group,
        sparse.csr_array((np.ones(views.size, np.float32), cells), (offsets[-1] * count, height)),
    )
