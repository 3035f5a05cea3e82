"""From predictions to per-trace scores."""

import logging
from collections import Counter
from collections.abc import Sequence

from rtseg_bench.core.schemas import CUSTOM, Schema
from rtseg_bench.core.spans import label_counts
from rtseg_bench.core.traces import Prediction, Segment
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.metrics.catalogue import plug_in_metrics
from rtseg_bench.metrics.trace_score import TraceScore, score_annotators, score_labels, score_trace
from rtseg_bench.plugins.registry import installed
from rtseg_bench.statistics.bootstrap import Estimates, estimate

_STRAYS_NAMED = 5

log = logging.getLogger(__name__)
_agreements: dict[tuple[object, ...], Estimates | None] = {}
"""Every result with one signature holds the same."""


def score_traces(
    benchmark: Benchmark,
    answers: Sequence[Sequence[Prediction]],
    schema: Schema | None,
    tolerance: int,
    *,
    gold_boundaries: bool = False,
) -> list[TraceScore]:
    """A score for each trace. `schema` is the one that the predictions declare, if any.

    A trace has one prediction, or with `gold_boundaries` one for each annotator.
    """
    used = label_counts(prediction.segments for own in answers for prediction in own)
    spelling, extra = _gold_spellings(used, schema, benchmark.schema), plug_in_metrics()
    respelt, labelled = any(label != spelt for label, spelt in spelling.items()), bool(spelling)
    scores = []
    for gold, own in zip(benchmark.traces, answers, strict=True):
        segments = [
            [Segment(s.start, s.end, spelling.get(s.label or "")) for s in each.segments]
            if respelt
            else each.segments
            for each in own
        ]
        scores.append(
            score_labels(gold, segments, labelled=labelled, extra=extra)
            if gold_boundaries
            else score_trace(gold, segments[0], tolerance, labelled=labelled, extra=extra)
        )
    return scores


def annotator_agreement(benchmark: Benchmark, tolerance: int) -> Estimates | None:
    """The annotators against each other, on the traces that have several."""
    extra = plug_in_metrics()
    key = (benchmark.signature(tolerance), *extra)
    if key not in _agreements:
        shared = [gold for gold in benchmark.traces if len(gold.annotations) > 1]
        scores = [score_annotators(gold, tolerance, extra) for gold in shared]
        _agreements[key] = estimate(scores) if scores else None
    return _agreements[key]


def _gold_spellings(
    used: Counter[str], declared: Schema | None, gold: Schema | None
) -> dict[str, str]:
    """How the gold spells each predicted label; empty where labels cannot be scored."""
    if gold is None:
        return {}
    strays = Counter({label: count for label, count in used.items() if not gold.fits([label])})
    if declared and declared.name not in (CUSTOM, gold.name) and _is_closed(gold):
        scored = gold.fits(declared.labels)
    else:
        # A schema made of one file's labels may lack a rare label that the segmenter knows.
        within_ours = declared is not None and declared.fits(gold.labels)
        scored = within_ours or 2 * strays.total() < used.total()
    if scored and strays:
        named = ", ".join(f"{label!r} ({n})" for label, n in strays.most_common(_STRAYS_NAMED))
        more = ", ..." * (len(strays) > _STRAYS_NAMED)
        log.warning("Labels that the gold's schema lacks count as wrong: %s%s", named, more)
    return {label: label if label in strays else gold.spell(label) for label in used if scored}


def _is_closed(schema: Schema) -> bool:
    """Whether it is a whole known schema, and not just the labels that one file happens to use."""
    return schema in installed().schemas.specs()
