"""How well the segmenter that made the labels finds each of them."""

from collections.abc import Sequence
from typing import NamedTuple

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.schemas import label_key
from rtseg_bench.datasets.benchmark import expand_suites
from rtseg_bench.results.model import Result
from rtseg_bench.results.store import PUBLISHED, load_results
from rtseg_bench.statistics.changes import label_scores

_HUMAN_GOLD = "human"


class Reliability(NamedTuple):
    result: Result
    scores: dict[str, tuple[float, float, float]]
    """Precision, recall and F1 over characters, by label."""


def reliability_of(
    segmenter: str | None, labels: Sequence[str], source: str | None
) -> Reliability | None:
    """From the results in `source`, else from the published ones on human gold.

    Only the same segmenter with the same options counts, on texts that it was not fitted to.
    """
    results = load_results([source]) if source else _published(segmenter)
    spelling = {label_key(label): label for label in labels}
    found = [
        Reliability(result, scores)
        for result in results
        if result.identity.title == segmenter
        and not (result.failed or result.gold_boundaries)
        and result.exposure not in ("in-sample", "tuned")
        and (
            scores := {
                spelling[key]: own
                for label, own in label_scores(result.traces).items()
                if (key := label_key(label)) in spelling
            }
        )
    ]
    if source and not found:
        raise InputError(
            f"{source} has no complete result that scores the labels of {segmenter!r} on texts that"
            " it was not fitted to; make one with `rtseg-bench run` and the same options"
            if segmenter
            else "--reliability needs traces that all name the same `segmenter`"
        )
    return max(found, key=lambda each: (len(each.scores), len(each.result.traces)), default=None)


def _published(segmenter: str | None) -> list[Result]:
    try:
        results = load_results([f"{PUBLISHED}:{segmenter}"]) if segmenter else []
    except InputError:
        return []
    return [each for each in results if each.benchmark.name in expand_suites([_HUMAN_GOLD])]
