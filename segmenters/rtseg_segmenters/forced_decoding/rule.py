"""From a signal for each token to cuts: the decision rule that the segmenters share."""

import numpy as np

from rtseg_bench import Segment, boundaries, segments_from_cuts

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def window_means(signal: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the `window` tokens before each token, and of those from it on.

    NaN where either window would leave the trace.
    """
    before, after = np.full((2, len(signal)), np.nan)
    if 2 * window <= len(signal):
        totals = np.concatenate([[0], signal.cumsum(dtype=np.float64)])
        means = (totals[window:] - totals[:-window]) / window
        before[window : len(means)], after[window : len(means)] = means[:-window], means[window:]
    return before, after


def mean_shifts(signal: np.ndarray, window: int) -> np.ndarray:
    """The later window's mean, less the earlier one's."""
    before, after = window_means(signal, window)
    shifts: np.ndarray = after - before
    return shifts


def scaled_shifts(signal: np.ndarray, window: int) -> np.ndarray:
    """The mean shifts, in standard deviations of the earlier window."""
    before, after = window_means(signal, window)
    squares, _ = window_means(signal.astype(np.float64) ** 2, window)
    shifts: np.ndarray = (after - before) / np.sqrt((squares - before**2).clip(0) + 1e-6)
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


def token_starts(ends: np.ndarray) -> np.ndarray:
    """A token that continues a character starts where that character does."""
    starts: np.ndarray = np.minimum(np.concatenate([[0], ends])[:-1], ends - 1).clip(0)
    return starts


def cut_before_tokens(text: str, ends: np.ndarray, scores: np.ndarray) -> list[Segment]:
    """Cuts before each token whose score is not NaN, past white space as the metrics do."""
    chosen = ~np.isnan(scores)
    starts = token_starts(ends)[chosen]
    places = np.array(boundaries(text, segments_from_cuts(text, np.unique(starts).tolist())), int)
    # Several tokens may lead to one place, and those at either end of the text to none.
    leads_to = places.searchsorted(starts)
    inside = (starts > len(text) - len(text.lstrip())) & (leads_to < len(places))
    best = np.full(len(places), np.nan)
    np.fmax.at(best, leads_to[inside], scores[chosen][inside])
    return scored_segments(text, places, best)


def scored_segments(text: str, candidates: np.ndarray, scores: np.ndarray) -> list[Segment]:
    """Segments that tile `text`, cut at each candidate whose score is not NaN."""
    chosen = ~np.isnan(scores)
    score_at = dict(zip(candidates[chosen].tolist(), scores[chosen].tolist(), strict=True))
    return [
        segment._replace(score=score_at.get(segment.start))
        for segment in segments_from_cuts(text, score_at)
    ]
