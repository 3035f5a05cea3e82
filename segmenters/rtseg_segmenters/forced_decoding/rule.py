"""From a signal for each token to cuts: the decision rule of all three engines."""

import numpy as np

from rtseg_bench import Segment, segments_from_cuts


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

    So many top-k shifts reach the largest possible value that the percentile often does too.
    The tie at the top is then kept, since nothing at all would lie above it.
    """
    known = strengths[~np.isnan(strengths)]
    if not known.size or known.min() == known.max():
        return np.full(len(strengths), np.nan)
    chosen = strengths > np.percentile(known, percentile)
    if percentile < 100:
        chosen |= strengths == known.max()
    return np.where(chosen, (strengths - known.mean()) / known.std(), np.nan)


def scored_segments(text: str, candidates: np.ndarray, scores: np.ndarray) -> list[Segment]:
    """Segments that tile `text`, cut at each candidate whose score is not NaN."""
    chosen = ~np.isnan(scores)
    score_at = dict(zip(candidates[chosen].tolist(), scores[chosen].tolist(), strict=True))
    return [
        segment._replace(score=score_at.get(segment.start))
        for segment in segments_from_cuts(text, score_at)
    ]
