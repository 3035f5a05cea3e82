"""Settings chosen by cross-validation by question, inside the gold that a trainer is given."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rtseg_bench import Arrays
from rtseg_segmenters.trained.decision import leaning, likeliest
from rtseg_segmenters.trained.linear import probabilities
from rtseg_segmenters.trained.regression import Lesson, Regression, log_loss

FOLDS = 3
MARGINS = (0.0, 0.25, 0.5, 0.75, 1.0)
_MAX_DOUBLINGS = 2
_LEAST_GAIN = 0.002


class Fit(NamedTuple):
    weights: Arrays
    spreads: dict[str, float]
    held_out: list[np.ndarray]
    """Each lesson's probabilities, from a fit without its question if there are others."""


def tuned_fit(lessons: Sequence[Lesson]) -> Fit:
    """From 1, doubles or halves each group's spread in turn while the held-out loss falls."""
    spreads: dict[str, float] = {block.group: 1.0 for block in lessons[0].table.values()}
    questions = sorted({lesson.question for lesson in lessons})
    if len(questions) == 1:
        weights = Regression(lessons).fit(spreads)
        return Fit(weights, spreads, [probabilities(weights, each.table) for each in lessons])

    fold_of = {question: place % FOLDS for place, question in enumerate(questions)}
    regressions = [
        Regression([lesson for lesson in lessons if fold_of[lesson.question] != fold])
        for fold in range(min(FOLDS, len(questions)))
    ]

    def tried(spreads: Mapping[str, float]) -> tuple[float, list[np.ndarray]]:
        fits = [regression.fit(spreads) for regression in regressions]
        found = [probabilities(fits[fold_of[each.question]], each.table) for each in lessons]
        return sum(map(log_loss, (each.targets for each in lessons), found)), found

    best, held_out = tried(spreads)
    for group in reversed(list(spreads)):
        for factor in (0.5, 2):
            if spreads[group] != 1:
                break
            for _ in range(_MAX_DOUBLINGS):
                trial = spreads | {group: spreads[group] * factor}
                loss, found = tried(trial)
                if loss >= best * (1 - _LEAST_GAIN):
                    break
                spreads, best, held_out = trial, loss, found
    regressions.clear()
    return Fit(Regression(lessons).fit(spreads), spreads, held_out)


def tuned_margin(
    chances: Sequence[np.ndarray], shares: Sequence[np.ndarray], opens: Sequence[np.ndarray]
) -> float:
    """The widest margin whose F1 is within one standard error of the best margin's.

    For each trace's candidates: the held-out chances of a cut, the shares of the annotators who
    cut, and whether a sentence opens there.
    """
    scores = np.array(
        [
            [_f1(likeliest(leaning(own, sentences, margin)), gold) for margin in MARGINS]
            for own, gold, sentences in zip(chances, shares, opens, strict=True)
        ]
    )
    losses = scores[:, [scores.mean(0).argmax()]] - scores
    near = losses.mean(0) <= losses.std(0) / len(scores) ** 0.5
    return MARGINS[np.flatnonzero(near)[-1]]


def _f1(cuts: np.ndarray, shares: np.ndarray) -> float:
    total = cuts.sum() + shares.sum()
    return float(2 * shares[cuts].sum() / total) if total else 1.0
