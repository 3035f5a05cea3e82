"""The best hypothesis for each premise: float32's answer, at close to a short type's speed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rtseg_bench import Arrays, Context, InputError, digest
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.nli import Pair, load

# A label this close to the best is scored again in float32. A margin must exceed what rounding
# can move the gap between two logits, which the parity check measures.
NEAR_TIE = {"facebook/bart-large-mnli": 0.08, "FacebookAI/roberta-large-mnli": 0.12}
DEFAULT_NEAR_TIE = 0.5


class Scorer:
    """Scores pairs through the cache, and loads the model only for those that it lacks."""

    def __init__(self, checkpoint: Checkpoint, context: Context) -> None:
        self.checkpoint = checkpoint
        self.context = context
        self.margin = NEAR_TIE.get(checkpoint.name, DEFAULT_NEAR_TIE)

    def best(
        self, premises: Sequence[str], hypotheses: Sequence[str], priors: Sequence[float]
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each premise, the index of the largest logit less its prior, and if it was cut."""
        logits, truncated = self.table(premises, hypotheses, self.checkpoint.dtype)
        scores = logits - priors
        if self.checkpoint.dtype != "float32":
            rows, columns = np.nonzero(near_ties(scores, self.margin))
            places = zip(rows.tolist(), columns.tolist(), strict=True)
            pairs = [(premises[row], hypotheses[column]) for row, column in places]
            scores[rows] = -np.inf
            scores[rows, columns] = self._score(pairs, "float32")[:, 0] - np.take(priors, columns)
        return scores.argmax(axis=1), truncated

    def table(
        self, premises: Sequence[str], hypotheses: Sequence[str], dtype: str
    ) -> tuple[np.ndarray, np.ndarray]:
        """Entailment logits, a row for each premise, and whether the premise was cut."""
        pairs = [(premise, hypothesis) for premise in premises for hypothesis in hypotheses]
        table = self._score(pairs, dtype).reshape(len(premises), len(hypotheses), 2)
        return table[..., 0], table[..., 1].max(axis=1) > 0

    def _score(self, pairs: Sequence[Pair], dtype: str) -> np.ndarray:
        model_key = digest("nli", replace(self.checkpoint, dtype=dtype).key)
        keys = [digest(model_key, *pair) for pair in pairs]
        entries = self.context.cache.fetch(keys, pairs, lambda new: self._compute(new, dtype))
        return np.array([entry["pair"] for entry in entries]).reshape(-1, 2)

    def _compute(self, pairs: Sequence[Pair], dtype: str) -> list[Arrays]:
        with self.context.loading():
            model = load(self.checkpoint)
        logits, truncated = model.score(pairs, dtype)
        if dtype == "float32" and not np.isfinite(logits).all():
            raise InputError(f"{self.checkpoint.name} gives logits that are not finite")
        return [{"pair": row} for row in np.column_stack([logits, truncated])]


def near_ties(scores: np.ndarray, margin: float) -> np.ndarray:
    """Marks the contenders in each row that has several. After an overflow, all contend."""
    overflowed = ~np.isfinite(scores).all(axis=1, keepdims=True)
    close = overflowed | (scores >= scores.max(axis=1, keepdims=True) - margin)
    contested: np.ndarray = close & (close.sum(axis=1, keepdims=True) > 1)
    return contested
