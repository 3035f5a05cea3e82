"""The best hypothesis for each premise: float32's answer, at close to a short type's speed."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from rtseg_bench import Context
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.nli import ENTAILMENT, Pair, cached_logits
from rtseg_segmenters.models.options import ModelOptions

# A label this close to the best is scored again in float32. A margin must exceed what rounding
# can move the gap between two logits, which the parity check measures.
NEAR_TIE = {
    "facebook/bart-large-mnli": 0.08,
    "FacebookAI/roberta-large-mnli": 0.12,
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": 0.5,
}
DEFAULT_NEAR_TIE = 0.5


def resolve_checkpoint(options: ModelOptions, context: Context) -> Checkpoint:
    """A model whose margin was never measured gets a short type only on request."""
    if options.dtype == "auto" and options.model_name not in NEAR_TIE:
        options = options.model_copy(update={"dtype": "float32"})
    return Checkpoint.resolve(options, context)


class Scorer:
    """Entailment logits, through the cache."""

    def __init__(self, checkpoint: Checkpoint, context: Context) -> None:
        self.checkpoint = checkpoint
        self.context = context
        self.margin = NEAR_TIE.get(checkpoint.name, DEFAULT_NEAR_TIE)

    def best(
        self, premises: Sequence[str], hypotheses: Sequence[str], priors: Sequence[float]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each premise: the best hypothesis less its prior, its softmax, and if it was cut."""
        logits, truncated = self.table(premises, hypotheses, self.checkpoint.dtype)
        scores, beaten = logits - priors, np.zeros(logits.shape, bool)
        if self.checkpoint.dtype != "float32":
            rows, columns = np.nonzero(near_ties(scores, self.margin))
            places = zip(rows.tolist(), columns.tolist(), strict=True)
            pairs = [(premises[row], hypotheses[column]) for row, column in places]
            beaten[rows], beaten[rows, columns] = True, False
            scores[rows, columns] = self._score(pairs, "float32")[0] - np.take(priors, columns)
        best = np.where(beaten, -np.inf, scores).argmax(axis=1)
        return best, softmax(scores, axis=1)[np.arange(len(best)), best], truncated

    def table(
        self, premises: Sequence[str], hypotheses: Sequence[str], dtype: str
    ) -> tuple[np.ndarray, np.ndarray]:
        """Entailment logits, a row for each premise, and whether the premise was cut."""
        pairs = [(premise, hypothesis) for premise in premises for hypothesis in hypotheses]
        shape = len(premises), len(hypotheses)
        logits, truncated = self._score(pairs, dtype)
        return logits.reshape(shape), truncated.reshape(shape).max(axis=1)

    def _score(self, pairs: Sequence[Pair], dtype: str) -> tuple[np.ndarray, np.ndarray]:
        logits, truncated = cached_logits(self.checkpoint, self.context, pairs, dtype)
        return logits[:, ENTAILMENT], truncated


def near_ties(scores: np.ndarray, margin: float) -> np.ndarray:
    """Marks the contenders in each row that has several. After an overflow, all contend."""
    overflowed = ~np.isfinite(scores).all(axis=1, keepdims=True)
    close = overflowed | (scores >= scores.max(axis=1, keepdims=True) - margin)
    contested: np.ndarray = close & (close.sum(axis=1, keepdims=True) > 1)
    return contested
