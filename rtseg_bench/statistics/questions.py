"""Traces of one question are not independent, so their tallies move as one."""

from collections.abc import Sequence

import numpy as np

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.metrics.trace_score import TraceScore

MAX_GROUPS = 100
SEED = 0


def question_tallies(metric: Metric, scores: Sequence[TraceScore]) -> np.ndarray:
    """A row for each question, in the order of their hashes.

    Past MAX_GROUPS, questions are dealt into that many groups. Hashes make those random, hence
    as independent as questions are, and the cost of resampling stops growing.
    """
    questions, index = np.unique([score.question for score in scores], return_inverse=True)
    tallies = metric.tallies(scores)
    totals = np.zeros((min(len(questions), MAX_GROUPS), tallies.shape[1]))
    np.add.at(totals, index % MAX_GROUPS, tallies)
    return totals
