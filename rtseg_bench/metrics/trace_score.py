"""One trace's measures, kept apart from their aggregation so that resampling is cheap."""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from itertools import combinations, permutations
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import BaseModel

from rtseg_bench.core.errors import PLUG_IN_ERRORS, InputError, describe
from rtseg_bench.core.hashing import question_hash
from rtseg_bench.core.spans import boundaries, tiled
from rtseg_bench.core.traces import GoldTrace, Segment, Trace
from rtseg_bench.metrics.labels import confusion
from rtseg_bench.metrics.matching import match_boundaries, precision_recall_f1
from rtseg_bench.metrics.overlap import segment_iou
from rtseg_bench.metrics.similarity import boundary_similarity
from rtseg_bench.metrics.windows import pk_and_windowdiff, window_size
from rtseg_bench.plugins.metric import MetricSpec

Pair = tuple[Sequence[Segment], Sequence[Segment]]


class Counts(NamedTuple):
    """Numbers of boundaries."""

    matched: int
    gold: int
    predicted: int


class TraceScore(BaseModel, defer_build=True):
    id: str
    question: str
    """A hash; traces that share it are resampled together."""
    characters: int
    meta: dict[str, Any]
    counts: list[Counts]
    """One for each annotator."""
    values: dict[str, float | None]
    """The boundary measures, averaged over annotators."""
    confusion: list[tuple[str, str | None, int]] | None
    """Pooled over annotators; None where labels are not scored."""


def score_trace(
    gold: GoldTrace,
    predicted: Sequence[Segment],
    tolerance: int,
    *,
    labelled: bool,
    extra: Sequence[MetricSpec] = (),
) -> TraceScore:
    pairs = [(segments, predicted) for segments in gold.annotations.values()]
    cells = _pooled(gold.trace.text, pairs) if labelled else None
    return _score(gold, pairs, tolerance, cells, extra)


def score_labels(
    gold: GoldTrace,
    predicted: Sequence[Sequence[Segment]],
    *,
    labelled: bool,
    extra: Sequence[MetricSpec] = (),
) -> TraceScore:
    """For each annotator's own spans, labelled anew. Given boundaries have no score."""
    pairs = list(zip(gold.sorted_annotations(), predicted, strict=True))
    cells = _pooled(gold.trace.text, pairs) if labelled else None
    return _score(gold, pairs, None, cells, extra)


def score_annotators(
    gold: GoldTrace, tolerance: int, extra: Sequence[MetricSpec] = ()
) -> TraceScore:
    """The annotators against each other: boundaries both ways, labels one way for Cohen's kappa."""
    annotations = [gold.annotations[name] for name in sorted(gold.annotations)]
    cells = _pooled(gold.trace.text, combinations(annotations, 2))
    both_labelled = [cell for cell in cells if cell[1] is not None]
    return _score(gold, list(permutations(annotations, 2)), tolerance, both_labelled, extra)


def _pooled(text: str, pairs: Iterable[Pair]) -> list[tuple[str, str | None, int]]:
    total: Counter[tuple[str, str | None]] = Counter()
    for gold, predicted in pairs:
        total.update(confusion(text, gold, predicted))
    return [(gold, predicted, count) for (gold, predicted), count in total.items()]


def _score(
    gold: GoldTrace,
    pairs: Sequence[Pair],
    tolerance: int | None,
    cells: list[tuple[str, str | None, int]] | None,
    extra: Sequence[MetricSpec],
) -> TraceScore:
    text, counts = gold.trace.text, []
    columns: dict[str, list[float | None]] = defaultdict(list)
    for ours, theirs in pairs:
        row = {spec.name: _plug_in_value(spec, gold.trace, ours, theirs) for spec in extra}
        if tolerance is not None:
            own, values = _measure(
                boundaries(text, ours), boundaries(text, theirs), len(text), tolerance
            )
            counts.append(own)
            row = values | row
        for name, value in row.items():
            columns[name].append(value)
    defined = {name: [v for v in values if v is not None] for name, values in columns.items()}
    return TraceScore(
        id=gold.trace.id,
        question=question_hash(gold.trace),
        characters=len(text),
        meta={key: value for key, value in gold.meta.items() if _names_a_group(value)},
        counts=counts,
        values={name: fmean(values) if values else None for name, values in defined.items()},
        confusion=cells,
    )


def _plug_in_value(
    spec: MetricSpec, trace: Trace, gold: Sequence[Segment], predicted: Sequence[Segment]
) -> float | None:
    try:
        with redirect_stdout(sys.stderr):
            value = spec.measure(trace.text, list(gold), tiled(trace.text, predicted))
        return None if value is None or not math.isfinite(value) else float(value)
    except PLUG_IN_ERRORS as error:
        raise InputError(
            f"the metric {spec.name} fails on {trace.id}: {describe(error)}"
        ) from error


def _names_a_group(value: object) -> bool:
    """Results are shared and committed, so long fields, which may hold text, stay behind."""
    return isinstance(value, bool | int | float) or (isinstance(value, str) and len(value) <= 100)


def _measure(
    gold: list[int], predicted: list[int], length: int, tolerance: int
) -> tuple[Counts, dict[str, float | None]]:
    counts = Counts(len(match_boundaries(gold, predicted, tolerance)), len(gold), len(predicted))
    precision, recall, f1 = precision_recall_f1(*counts)
    pk, windowdiff = pk_and_windowdiff(gold, predicted, length, window_size(length, len(gold) + 1))
    return counts, {
        "boundary_precision": precision,
        "boundary_recall": recall,
        "boundary_f1": f1,
        "pk": pk,
        "windowdiff": windowdiff,
        "boundary_similarity": boundary_similarity(gold, predicted, tolerance),
        "segment_iou": segment_iou(gold, predicted, length),
        "segment_ratio": (len(predicted) + 1) / (len(gold) + 1),
    }
