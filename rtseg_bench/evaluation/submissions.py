"""Scoring predictions that were made elsewhere, and scoring saved results again."""

from collections.abc import Sequence
from pathlib import Path

from rtseg_bench.core.errors import IncomparableError, InputError, error_context
from rtseg_bench.core.spans import checked_prediction
from rtseg_bench.core.traces import Prediction
from rtseg_bench.core.usage import Usage
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.evaluation.assemble import assemble
from rtseg_bench.evaluation.exposure import NOTHING, Training, was_met_in
from rtseg_bench.formats.predictions import read_predictions
from rtseg_bench.results.model import Result, SegmenterInfo

_MISSING = Prediction.failed("no prediction")


def score_predictions(
    path: Path,
    benchmarks: Sequence[Benchmark],
    tolerance: int,
    *,
    name: str | None = None,
    tuned_on: Sequence[str] = (),
    cross_validated_on: Sequence[str] = (),
    developed_on: Sequence[str] = (),
) -> list[Result]:
    """A result for each benchmark. Without a statement of its tuning, it is never ranked."""
    texts: dict[str, str] = {}
    for benchmark in benchmarks:
        for gold in benchmark.all_traces:
            if texts.setdefault(gold.trace.id, gold.trace.text) != gold.trace.text:
                raise InputError(f"the id {gold.trace.id!r} names two texts; score one at a time")
    predictions, schema = read_predictions(path, texts, benchmarks[0].encoding)
    info = SegmenterInfo(
        name=name or path.stem,
        named=name is not None,
        source=None,
        predictions=None if name else str(path),
        label_schema=schema,
        tuned_on=[n for n in tuned_on if n != NOTHING] if tuned_on or cross_validated_on else None,
        developed_on=list(developed_on),
    )
    arguments = ["--predictions", str(path)]
    arguments += [word for each in cross_validated_on for word in ("--cross-validated-on", each)]
    arguments += [word for each in developed_on for word in ("--developed-on", each)]
    results = []
    for benchmark in benchmarks:
        training = Training(cross_validated_on, was_met_in(benchmark, cross_validated_on))
        ordered = [predictions.get(gold.trace.id, _MISSING) for gold in benchmark.traces]
        result = assemble(benchmark, ordered, info, training, Usage(), tolerance)
        result.command = result.command_for("score", *arguments, tuned_on=tuned_on)
        results.append(result)
    return results


def saved_predictions(result: Result, benchmark: Benchmark) -> list[Prediction]:
    """The result's predictions for each of `inputs_of` the benchmark, checked against it."""
    if not result.is_scored_on(benchmark):
        raise IncomparableError(f"{benchmark.source} has changed since {result.title} was scored")
    saved, predictions = {trace.id: trace for trace in result.traces}, []
    for gold in benchmark.traces:
        trace, count = gold.trace, len(gold.annotations) if result.gold_boundaries else 1
        with error_context(f"{result.title} on {benchmark.name}, trace {trace.id!r}"):
            own = saved[trace.id].predictions(gold) if trace.id in saved else [_MISSING] * count
            if len(own) != count:
                raise InputError("its labels do not match the gold's spans")
            predictions += [
                each
                if each.error is not None
                else checked_prediction(trace.text, each.segments, result.segmenter.label_schema)
                for each in own
            ]
    return predictions


def rescored(result: Result, benchmark: Benchmark) -> Result:
    """`result` with every number worked out again from its predictions and this gold."""
    predictions, info = saved_predictions(result, benchmark), result.segmenter
    training = Training.saved(info, result.exposure)
    fresh = assemble(benchmark, predictions, info, training, result.usage, result.tolerance)
    scored = ("metrics", "intervals", "traces", "benchmark", "exposure", "developed")
    return result.model_copy(update={field: getattr(fresh, field) for field in scored})
