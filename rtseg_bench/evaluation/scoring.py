"""From predictions to per-trace scores."""

from collections.abc import Sequence

from rtseg_bench.core.schemas import CUSTOM, Schema
from rtseg_bench.core.spans import labels_in
from rtseg_bench.core.traces import Prediction, Segment
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.metrics.trace_score import TraceScore, score_annotators, score_trace
from rtseg_bench.statistics.bootstrap import Estimates, estimate

_agreements: dict[str, Estimates | None] = {}
"""By signature: every result on a benchmark holds the same."""


def score_traces(
    benchmark: Benchmark, predictions: Sequence[Prediction], schema: Schema | None, tolerance: int
) -> list[TraceScore]:
    """A score for each trace. `schema` is the one that the predictions declare, if any."""
    spelling = _gold_spellings(predictions, schema, benchmark.schema)
    scores = []
    for gold, prediction in zip(benchmark.traces, predictions, strict=True):
        segments = prediction.segments
        if any(label != spelt for label, spelt in spelling.items()):
            segments = [Segment(s.start, s.end, spelling.get(s.label or "")) for s in segments]
        scores.append(score_trace(gold, segments, tolerance, labelled=bool(spelling)))
    return scores


def annotator_agreement(benchmark: Benchmark, tolerance: int) -> Estimates | None:
    """The annotators against each other, on the traces that have several."""
    signature = benchmark.signature(tolerance)
    if signature not in _agreements:
        shared = [gold for gold in benchmark.traces if len(gold.annotations) > 1]
        scores = [score_annotators(gold, tolerance) for gold in shared]
        _agreements[signature] = estimate(scores) if scores else None
    return _agreements[signature]


def _gold_spellings(
    predictions: Sequence[Prediction], declared: Schema | None, gold: Schema | None
) -> dict[str, str]:
    """How the gold spells each predicted label; empty where labels cannot be scored."""
    used = labels_in(prediction.segments for prediction in predictions)
    if gold is None:
        return {}
    # A schema made of one file's labels may lack a rare label that the segmenter knows.
    within_ours = declared is not None and gold.name == CUSTOM and declared.fits(gold.labels)
    if not (gold.fits(declared.labels if declared else used) or within_ours):
        return {}
    return {label: gold.spell(label) if gold.fits([label]) else label for label in used}
