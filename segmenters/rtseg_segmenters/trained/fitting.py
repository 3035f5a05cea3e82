"""Fitting the network to soft, weighted targets, by Adam on random batches."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rtseg_bench import Arrays
from rtseg_segmenters.trained.design import Design
from rtseg_segmenters.trained.network import Group, softmax

_BATCH = 512
_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 5, 150, 700
_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.99
_BIAS_STD = 3.0
_INNER_FOLDS = 2
# An example's own row may weigh more than those around it.
_VIEW_STDS = np.array([[1], [0.5], [0.5]])
# The groups that the hidden layer reads. On words and states it only learns by heart.
_DEEP = ("shape", "labels")
# Weights are rounded to this share of their prior's spread, which makes their files compress.
_GRID = 1 / 16


class Settings(NamedTuple):
    prior_stds: Mapping[Group, float]
    """For each group of blocks, the spread of a normal prior on its weights."""
    hidden: int
    rate: float = 0.03


class Fit:
    """The likeliest weights. A row of `targets` has a share for each class, times its weight."""

    def __init__(self, design: Design, targets: np.ndarray, settings: Settings) -> None:
        self._design, self._settings, self._classes = design, settings, targets.shape[1]
        stds = self._prior_stds()
        std = np.concatenate([*stds.values()], axis=None, dtype=np.float32)
        flat, slopes, mean, square = np.zeros((4, len(std)), np.float32)
        self._weights, named_slopes = _named(flat, stds), _named(slopes, stds)
        random = np.random.default_rng(0)
        for name in design.stacks:
            hidden = stds[name][:, self._classes :]
            self._weights[name][:, self._classes :] = random.normal(0, 0.3 * hidden)
        self._weights["output"][:] = random.normal(0, 0.1 * stds["output"])

        totals = targets.sum(1, keepdims=True)
        if not totals.any():
            return
        shares = (targets / np.maximum(totals, 1e-30)).astype(np.float32)
        pull = std**-2 * np.float32(_BATCH / totals.sum())
        batches = _batches(totals[:, 0], random)
        for step, batch in enumerate(batches, 1):
            self._differentiate(batch, shares[batch], named_slopes)
            slopes += flat * pull
            mean += (1 - _MEAN_DECAY) * (slopes - mean)
            square += (1 - _SQUARE_DECAY) * (slopes * slopes - square)
            unbiased = (1 - _SQUARE_DECAY**step) ** 0.5 / (1 - _MEAN_DECAY**step)
            rate = settings.rate * (1 - (step - 1) / len(batches)) * unbiased
            flat -= rate * std * mean / (np.sqrt(square) + 1e-7)

    def probabilities(self, examples: np.ndarray) -> np.ndarray:
        """For examples of the design."""
        batches = np.array_split(examples, -(-len(examples) // _BATCH))
        return np.concatenate([self._forward(batch)[0] for batch in batches])

    def arrays(self) -> Arrays:
        """The weights as `network.probabilities` reads them."""
        arrays = self._design.encoding | {name: self._weights[name] for name in ("bias", "output")}
        for name, (matrix, views, group) in self._design.stacks.items():
            grid = _GRID * 2 ** np.floor(np.log2(self._settings.prior_stds[group]))
            # Adding 0 turns -0.0 into 0.0.
            own = np.round(self._weights[name] / grid) * grid + 0
            own = own.reshape(views.shape[1], matrix.shape[1], own.shape[1]).swapaxes(0, 1)
            if group == "words":
                telling = np.ptp(own[:, 0], axis=1) > 2 * grid
                own, arrays[f"{name}.keys"] = own[telling], arrays[f"{name}.keys"][telling]
            arrays[f"{name}.weights"] = np.ascontiguousarray(own, np.float16)
        return arrays

    def _prior_stds(self) -> Arrays:
        """A block's weights are [views * columns, classes and then any hidden units]."""
        classes, hidden = self._classes, self._settings.hidden
        stds = {"bias": np.full(classes + hidden, _BIAS_STD), "output": np.ones((hidden, classes))}
        for name, (matrix, views, group) in self._design.stacks.items():
            row = np.full(classes + hidden * (group in _DEEP), self._settings.prior_stds[group])
            stds[name] = _VIEW_STDS[: views.shape[1]].repeat(matrix.shape[1], 0) * row
        return stds

    def _forward(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
        """The probabilities, the hidden layer and each block's rows."""
        weights = self._weights
        inputs = {name: stack.rows(batch) for name, stack in self._design.stacks.items()}
        sums = np.tile(weights["bias"], (len(batch), 1))
        for name, rows in inputs.items():
            sums[:, : weights[name].shape[1]] += rows @ weights[name]
        hidden = np.maximum(sums[:, self._classes :], 0)
        return softmax(sums[:, : self._classes] + hidden @ weights["output"]), hidden, inputs

    def _differentiate(self, batch: np.ndarray, shares: np.ndarray, slopes: Arrays) -> None:
        """Fills `slopes` with the gradient of the batch's log loss."""
        found, hidden, inputs = self._forward(batch)
        errors = found - shares
        back = np.hstack([errors, errors @ self._weights["output"].T * (hidden > 0)])
        slopes["output"][:], slopes["bias"][:] = hidden.T @ errors, back.sum(0)
        for name, rows in inputs.items():
            slopes[name][:] = rows.T @ back[:, : slopes[name].shape[1]]


def fit_and_cross_predict(
    design: Design, targets: np.ndarray, questions: np.ndarray, settings: Settings
) -> tuple[Arrays, np.ndarray]:
    """The weights, and each example's probabilities from a fit without its question.

    Those are as unsure as on new text. A single question cannot be held out.
    """
    full, folds = Fit(design, targets, settings), questions % _INNER_FOLDS
    guesses = np.zeros(targets.shape, np.float32)
    for fold in np.unique(folds):
        held = folds == fold
        fit = full if held.all() else Fit(design, targets * ~held[:, None], settings)
        guesses[held] = fit.probabilities(np.flatnonzero(held))
    return full.arrays(), guesses


def _named(flat: np.ndarray, like: Arrays) -> Arrays:
    parts = np.split(flat, np.cumsum([each.size for each in like.values()])[:-1])
    return {name: part.reshape(like[name].shape) for name, part in zip(like, parts, strict=True)}


def _batches(weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """[steps, examples]: each example is drawn as often as its weight says, give or take one."""
    steps = int(np.clip(_EPOCHS * weights.sum() / _BATCH, _LEAST_STEPS, _MOST_STEPS))
    ends = weights.cumsum()
    drawn = ends.searchsorted((np.arange(steps * _BATCH) + 0.5) * ends[-1] / (steps * _BATCH))
    return random.permutation(drawn).reshape(steps, _BATCH)
