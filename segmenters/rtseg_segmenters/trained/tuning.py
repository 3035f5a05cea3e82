"""Settings chosen by cross-validation by question, inside the gold that a trainer is given."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rtseg_bench import Arrays
from rtseg_segmenters.trained.decision import best_f1_boundaries, shift_log_odds
from rtseg_segmenters.trained.linear import probabilities
from rtseg_segmenters.trained.regression import Regression, TrainingExamples, log_loss

FOLDS = 3
MARGINS = (0.0, 0.25, 0.5, 0.75, 1.0)
_MAX_DOUBLINGS = 2
_LEAST_GAIN = 0.002


class Fit(NamedTuple):
    weights: Arrays
    prior_stds: dict[str, float]
    held_out: list[np.ndarray]
    """Each lesson's probabilities, from a fit without its question if there are others."""


def tuned_fit(examples: Sequence[TrainingExamples]) -> Fit:
    """From 1, doubles or halves each group's spread in turn while the held-out loss falls."""
    prior_stds: dict[str, float] = {block.group: 1.0 for block in examples[0].table.values()}
    questions = sorted({trace_examples.question for trace_examples in examples})
    if len(questions) == 1:
        weights = Regression(examples).fit(prior_stds)
        return Fit(weights, prior_stds, [probabilities(weights, each.table) for each in examples])

    fold_of = {question: place % FOLDS for place, question in enumerate(questions)}
    regressions = [
        Regression(
            [
                trace_examples
                for trace_examples in examples
                if fold_of[trace_examples.question] != fold
            ]
        )
        for fold in range(min(FOLDS, len(questions)))
    ]

    def tried(prior_stds: Mapping[str, float]) -> tuple[float, list[np.ndarray]]:
        fits = [regression.fit(prior_stds) for regression in regressions]
        found = [probabilities(fits[fold_of[each.question]], each.table) for each in examples]
        return sum(map(log_loss, (each.targets for each in examples), found)), found

    best, held_out = tried(prior_stds)
    for group in reversed(list(prior_stds)):
        for factor in (0.5, 2):
            if prior_stds[group] != 1:
                break
            for _ in range(_MAX_DOUBLINGS):
                trial = prior_stds | {group: prior_stds[group] * factor}
                loss, found = tried(trial)
                if loss >= best * (1 - _LEAST_GAIN):
                    break
                prior_stds, best, held_out = trial, loss, found
    regressions.clear()
    return Fit(Regression(examples).fit(prior_stds), prior_stds, held_out)


def tuned_margin(
    chances: Sequence[np.ndarray], shares: Sequence[np.ndarray], opens: Sequence[np.ndarray]
) -> float:
    """The widest margin whose F1 is within one standard error of the best margin's.

    For each trace's candidates: the held-out chances of a cut, the shares of the annotators who
    cut, and whether a sentence opens there.
    """
    scores = np.array(
        [
            [
                _f1(best_f1_boundaries(shift_log_odds(own, sentences, margin)), gold)
                for margin in MARGINS
            ]
            for own, gold, sentences in zip(chances, shares, opens, strict=True)
        ]
    )
    losses = scores[:, [scores.mean(0).argmax()]] - scores
    near = losses.mean(0) <= losses.std(0) / len(scores) ** 0.5
    return MARGINS[np.flatnonzero(near)[-1]]


def _f1(cuts: np.ndarray, shares: np.ndarray) -> float:
    total = cuts.sum() + shares.sum()
    return float(2 * shares[cuts].sum() / total) if total else 1.0
