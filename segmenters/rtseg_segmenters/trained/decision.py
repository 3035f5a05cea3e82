"""From the chance of a boundary at each candidate to the boundaries."""

import numpy as np


def shift_log_odds(chances: np.ndarray, opens_sentence: np.ndarray, margin: float) -> np.ndarray:
    """The chances, moved by `margin` in log odds towards cutting at sentences and only there.

    Sentences suit any generator's text; what a little gold teaches beyond them may not.
    """
    raised = chances * np.exp(np.where(opens_sentence, margin, -margin))
    return np.asarray(raised / (raised + (1 - chances)))


def best_f1_boundaries(chances: np.ndarray) -> np.ndarray:
    """Flags the boundaries whose expected F1 is about the best, if each is right with its chance.

    >>> best_f1_boundaries(np.array([0.9, 0.1, 0.45])).tolist()
    [True, False, True]
    """
    order = np.argsort(-chances, kind="stable")
    hits = chances[order].cumsum(dtype=np.float64)
    scores = 2 * hits / (np.arange(1, len(hits) + 1) + chances.sum())
    # Without boundaries, F1 is 1 if the gold has none, and otherwise 0.
    best = np.append(np.prod(1 - chances), scores).argmax()
    flags = np.zeros(len(chances), bool)
    flags[order[:best]] = True
    return flags
