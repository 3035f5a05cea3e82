"""From a signal for each token to cuts: the decision rule of all three engines."""

import numpy as np

from rtseg_bench import Segment, segments_from_cuts

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def mean_shifts(signal: np.ndarray, window: int) -> np.ndarray:
    """The mean of `window` tokens from each token on, less that of the `window` before it.

    NaN where either window would leave the trace.
    """
    shifts = np.full(len(signal), np.nan)
    if 2 * window <= len(signal):
        totals = np.concatenate([[0], signal.cumsum(dtype=np.float64)])
        means = (totals[window:] - totals[:-window]) / window
        shifts[window : len(means)] = means[window:] - means[:-window]
    return shifts


def strongest(strengths: np.ndarray, percentile: float) -> np.ndarray:
    """The z-scores of the strengths that lie above their percentile; NaN for the others.

    Many top-k shifts reach the largest possible value, and then nothing would lie above the
    percentile. So ties are ranked too, in an order that spreads the winners over the trace.
    """
    scores = np.full(len(strengths), np.nan)
    [places] = np.nonzero(~np.isnan(strengths))
    known = strengths[places]
    if known.size and known.min() < known.max():
        spread = np.arange(known.size) * _GOLDEN_RATIO % 1
        ranks = np.lexsort([spread, known]).argsort()
        chosen = ranks * 100 > percentile * (known.size - 1)
        scores[places[chosen]] = (known[chosen] - known.mean()) / known.std()
    return scores


def scored_segments(text: str, candidates: np.ndarray, scores: np.ndarray) -> list[Segment]:
    """Segments that tile `text`, cut at each candidate whose score is not NaN."""
    chosen = ~np.isnan(scores)
    score_at = dict(zip(candidates[chosen].tolist(), scores[chosen].tolist(), strict=True))
    return [
        segment._replace(score=score_at.get(segment.start))
        for segment in segments_from_cuts(text, score_at)
    ]
