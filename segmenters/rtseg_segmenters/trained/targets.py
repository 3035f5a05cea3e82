"""Gold, as what the models should say of each piece."""

from collections.abc import Sequence

import numpy as np

from rtseg_bench import GoldTrace, boundaries, tiled
from rtseg_segmenters.trained.parsed_trace import ParsedTrace

_TOLERANCE = 3
_TYPICAL_SENTENCE = 60


def cut_targets(gold: GoldTrace, parsed: ParsedTrace) -> np.ndarray:
    """The shares of the annotators who go on, and who cut, before each piece."""
    starts, votes = parsed.offsets[:-1], []
    for segments in gold.annotations.values():
        cuts = np.array(boundaries(gold.trace.text, segments))
        votes.append(
            cuts.searchsorted(starts - _TOLERANCE) < cuts.searchsorted(starts + _TOLERANCE, "right")
        )
    share = np.mean(votes, axis=0)
    targets = np.column_stack([1 - share, share])
    targets[0] = 0  # The start of the text is no boundary.
    return targets


def label_targets(gold: GoldTrace, parsed: ParsedTrace, labels: Sequence[str]) -> np.ndarray:
    """Each label's share of each piece.

    Kappa counts characters, but a long sentence is still one judgement: its weight is the root
    of its length.
    """
    text, columns = gold.trace.text, {label: column for column, label in enumerate(labels)}
    covered = np.zeros((parsed.count, len(labels)))
    for segments in gold.annotations.values():
        for start, end, label, _ in tiled(text, segments):
            if label is not None:
                first = parsed.offsets.searchsorted(start, "right") - 1
                last = parsed.offsets.searchsorted(end)
                inside = parsed.offsets[first : last + 1].clip(start, end)
                covered[first:last, columns[label]] += np.diff(inside)
    lengths = np.diff(parsed.offsets[parsed.sentences])[parsed.sentence_of, None]
    return np.asarray(covered / len(gold.annotations) / np.sqrt(_TYPICAL_SENTENCE * lengths))
