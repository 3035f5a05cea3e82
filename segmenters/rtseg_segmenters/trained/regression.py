"""Fitting the softmax regression to soft, weighted targets."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from rtseg_bench import Arrays
from rtseg_segmenters.trained.linear import Bag, Table, encoded, softmax, viewed

MAX_KEYS = 50_000
_ITERATIONS = 60
_BIAS_STRENGTH = 3.0


class Lesson(NamedTuple):
    """One trace's examples."""

    question: str
    table: Table
    targets: np.ndarray
    """[examples, classes]; a row's sum is the example's weight."""


class _Stack(NamedTuple):
    """One block of all the lessons."""

    matrix: Any
    views: np.ndarray
    strengths: np.ndarray
    readers: Any
    """Sums the examples that read each row in each view."""


def fit(lessons: Sequence[Lesson]) -> Arrays:
    """The most probable weights under a normal prior, rounded as they are saved."""
    weights: Arrays = {}
    for name in lessons[0].table:
        weights |= _encoding(name, lessons)
    stacks = {name: _stacked(weights, name, lessons) for name in lessons[0].table}
    targets = np.concatenate([lesson.targets for lesson in lessons], dtype=np.float32)
    totals, classes = targets.sum(1, keepdims=True), targets.shape[1]
    shapes = [(s.matrix.shape[1], len(s.strengths), classes) for s in stacks.values()]
    ends = np.cumsum([classes, *map(np.prod, shapes)])

    def unpacked(point: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        bias, *parts = np.split(point.astype(np.float32), ends[:-1])
        own = zip(parts, shapes, stacks.values(), strict=True)
        return bias * _BIAS_STRENGTH, [part.reshape(shape) * s.strengths for part, shape, s in own]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logits, parts = unpacked(point)
        for stack, part in zip(stacks.values(), parts, strict=True):
            logits = logits + viewed(stack.matrix, part, stack.views)
        shares = softmax(logits)
        errors = shares * totals - targets
        slopes = [errors.sum(0) * _BIAS_STRENGTH]
        for stack, shape in zip(stacks.values(), shapes, strict=True):
            by_row = (stack.readers @ errors).reshape(stack.matrix.shape[0], -1)
            slopes.append(((stack.matrix.T @ by_row).reshape(shape) * stack.strengths).ravel())
        misfit = -(targets * np.log(shares + 1e-30)).sum(dtype=np.float64)
        return misfit + point @ point / 2, np.concatenate(slopes) + point

    settings = {"maxiter": _ITERATIONS, "maxcor": 5, "ftol": 1e-5}
    best = minimize(loss, np.zeros(ends[-1]), jac=True, method="L-BFGS-B", options=settings)
    weights["bias"], parts = unpacked(best.x)
    named = zip(stacks, parts, strict=True)
    return weights | {f"{name}.weights": part.astype(np.float16) for name, part in named}


def _encoding(name: str, lessons: Sequence[Lesson]) -> Arrays:
    dense, keys = [], defaultdict(list)
    for lesson in lessons:
        features = lesson.table[name].features
        if isinstance(features, Bag):
            keys[lesson.question].append(features.keys)
        else:
            dense.append(features)
    if dense:
        matrix = np.concatenate(dense)
        spread = matrix.std(0)
        # The floor keeps a column that hardly varied in training from ruling where it does.
        scale = np.maximum(spread, np.median(spread) / 2) + 1e-3
        if not lessons[0].table[name].directions:
            scale *= matrix.shape[1] ** 0.5
        return {f"{name}.mean": matrix.mean(0), f"{name}.scale": scale}
    # What occurs under one question alone tells nothing about the next.
    each = [np.unique(np.concatenate(own)) for own in keys.values()]
    found, counts = np.unique(np.concatenate(each), return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:MAX_KEYS]
    return {f"{name}.keys": np.sort(found[commonest[counts[commonest] >= min(2, len(keys))]])}


def _stacked(weights: Arrays, name: str, lessons: Sequence[Lesson]) -> _Stack:
    blocks = [lesson.table[name] for lesson in lessons]
    matrices = [encoded(weights, name, block) for block in blocks]
    offsets = np.cumsum([0, *(matrix.shape[0] for matrix in matrices)])
    views = np.concatenate([b.views + first for b, first in zip(blocks, offsets, strict=False)])
    examples, count = views.shape
    cells = ((views * count + np.arange(count)).ravel(), np.arange(examples).repeat(count))
    return _Stack(
        sparse.vstack(matrices) if sparse.issparse(matrices[0]) else np.concatenate(matrices),
        views,
        np.array(blocks[0].strengths, np.float32)[:, None],
        sparse.csr_array((np.ones(views.size, np.float32), cells), (offsets[-1] * count, examples)),
    )
