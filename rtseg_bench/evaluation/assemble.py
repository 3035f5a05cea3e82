"""From predictions to a result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from rtseg_bench.core.privacy import is_quotation
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import Prediction, Segment, Trace
from rtseg_bench.core.usage import Usage
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.evaluation.exposure import NOTHING, Training, exposure_of, was_met_in
from rtseg_bench.evaluation.scoring import annotator_agreement, score_traces
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.plugins.environment import hardware, library_versions
from rtseg_bench.results.model import GOLD, BenchmarkInfo, Result, SegmenterInfo, TraceResult
from rtseg_bench.running.runner import Runner
from rtseg_bench.statistics.bootstrap import estimate

_QUOTATION = "(text of the trace)"


def segmenter_info(runner: Runner, stated: Sequence[str] = ()) -> SegmenterInfo:
    """`stated` is what the user says that it was tuned on."""
    own, setup = runner.backend.describe(), runner.setup
    tuned_on = [name for name in dict.fromkeys([*own.tuned_on, *stated]) if name != NOTHING]
    return SegmenterInfo(
        name=runner.name,
        description=runner.spec.description,
        source=setup.source if isinstance(setup.source, str) else runner.name,
        boundaries=getattr(setup.boundaries, "name", setup.boundaries),
        options=own.options,
        changed_options=own.changed_options,
        label_schema=own.schema,
        model=runner.model,
        other_models=own.models[1:],
        tuned_on=tuned_on if stated or (own.tuning_is_declared and not own.retuned) else None,
        developed_on=own.developed_on,
        control=runner.spec.control,
    )


def inputs_of(benchmark: Benchmark, *, gold_boundaries: bool) -> list[Trace]:
    """What a segmenter is given: each trace, or each trace with each annotator's spans."""
    if gold_boundaries:
        return [trace for gold in benchmark.traces for trace in gold.to_label()]
    return [gold.trace for gold in benchmark.traces]


def assemble(
    benchmark: Benchmark,
    predictions: Sequence[Prediction],
    segmenter: SegmenterInfo,
    training: Training,
    usage: Usage,
    tolerance: int,
) -> Result:
    """`predictions` has one for each of `inputs_of` the benchmark."""
    given, remaining = segmenter.boundaries == GOLD, iter(predictions)
    schemas = [schema for schema in (segmenter.label_schema, benchmark.schema) if schema]
    answers = [
        _shareable(
            gold.trace.text, [*islice(remaining, len(gold.annotations) if given else 1)], schemas
        )
        for gold in benchmark.traces
    ]
    scores = score_traces(
        benchmark, answers, segmenter.label_schema, tolerance, gold_boundaries=given
    )
    _drop_quoting_meta(benchmark, scores)
    developed = was_met_in(benchmark, segmenter.developed_on)
    return Result(
        **dict(estimate(scores)),
        created=datetime.now(UTC),
        segmenter=segmenter.model_copy(update={"trained_on": list(training.benchmarks)}),
        benchmark=BenchmarkInfo(
            name=benchmark.name,
            source=benchmark.source,
            encoding=benchmark.encoding,
            location=benchmark.location,
            data_hash=benchmark.data_hash,
            limit=benchmark.limit,
            label_schema=benchmark.schema,
            card=benchmark.card,
            agreement=None if given else annotator_agreement(benchmark, tolerance),
        ),
        tolerance=tolerance,
        signature=benchmark.signature(tolerance, gold_boundaries=given),
        exposure=exposure_of(benchmark, segmenter, training, developed=developed),
        developed=developed,
        usage=usage,
        hardware=hardware(),
        versions=library_versions(),
        traces=[_trace_result(*pair, given) for pair in zip(scores, answers, strict=True)],
    )


def _shareable(
    text: str, predictions: list[Prediction], schemas: Sequence[Schema]
) -> list[Prediction]:
    """A trace fails as a whole; and a plug-in may return each step's text where the label goes."""
    if failed := [each for each in predictions if each.error is not None]:
        return [replace(failed[0], segments=())] * len(predictions)
    return [
        Prediction([_unquoted(text, s, schemas) for s in each.segments]) for each in predictions
    ]


def _unquoted(text: str, segment: Segment, schemas: Sequence[Schema]) -> Segment:
    start, end, label, _ = segment
    if label and not any(schema.fits([label]) for schema in schemas):
        step = text[start:end]
        if label.strip() == step.strip() or is_quotation(label, step):
            return Segment(start, end, _QUOTATION)
    return segment


def _drop_quoting_meta(benchmark: Benchmark, scores: Sequence[TraceScore]) -> None:
    """A value that quotes its trace or question is their text, unless other questions share it."""
    questions = Counter(v for v, _ in {(v, s.question) for s in scores for v in s.meta.values()})
    for gold, score in zip(benchmark.traces, scores, strict=True):
        for key, value in list(score.meta.items()):
            texts = (gold.trace.text, gold.trace.question or "")
            if (
                isinstance(value, str)
                and questions[value] == 1
                and any(is_quotation(value, text) for text in texts)
            ):
                del score.meta[key]


def _trace_result(
    score: TraceScore, predictions: Sequence[Prediction], gold_boundaries: bool
) -> TraceResult:
    first = predictions[0]
    return TraceResult(
        **dict(score),
        segments=[] if gold_boundaries else [segment[:3] for segment in first.segments],
        labels=[[s.label for s in each.segments] for each in predictions]
        if gold_boundaries
        else None,
        error=None if first.error is None else first.cause,
        error_in_full=first.error,
    )
