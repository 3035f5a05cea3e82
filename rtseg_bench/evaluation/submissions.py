"""Scoring predictions that were made elsewhere, and scoring saved results again."""

from collections.abc import Sequence
from pathlib import Path

from rtseg_bench.core.errors import IncomparableError, InputError, error_context
from rtseg_bench.core.spans import validate_segments
from rtseg_bench.core.traces import Prediction
from rtseg_bench.core.usage import Usage
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.evaluation.assemble import NOTHING, assemble, exposure_of, tuning_hashes
from rtseg_bench.formats.predictions import read_predictions
from rtseg_bench.results.model import Result, SegmenterInfo

_MISSING = Prediction(error="no prediction")


def score_predictions(
    path: Path,
    benchmarks: Sequence[Benchmark],
    tolerance: int,
    *,
    name: str | None = None,
    tuned_on: Sequence[str] = (),
    cross_validated_on: Sequence[str] = (),
) -> list[Result]:
    """A result for each benchmark. Without a statement of its tuning, it is never ranked."""
    texts: dict[str, str] = {}
    for benchmark in benchmarks:
        for gold in benchmark.all_traces:
            if texts.setdefault(gold.trace.id, gold.trace.text) != gold.trace.text:
                raise InputError(f"the id {gold.trace.id!r} names two texts; score one at a time")
    predictions, schema = read_predictions(path, texts)
    info = SegmenterInfo(
        name=name or path.stem,
        source=None,
        label_schema=schema,
        tuned_on=[n for n in tuned_on if n != NOTHING] if tuned_on or cross_validated_on else None,
        trained_on=list(cross_validated_on),
    )
    arguments = ["--predictions", str(path), "--name", info.name]
    for source in cross_validated_on:
        arguments += ["--cross-validated-on", source]
    learned, results = tuning_hashes(cross_validated_on), []
    for benchmark in benchmarks:
        exposure = exposure_of(benchmark, info.tuned_on, out_of_fold=benchmark.has_any(learned))
        ordered = [predictions.get(gold.trace.id, _MISSING) for gold in benchmark.traces]
        result = assemble(benchmark, ordered, info, exposure, Usage(), tolerance)
        result.command = result.command_for("score", *arguments, tuned_on=tuned_on)
        results.append(result)
    return results


def rescored(result: Result, benchmark: Benchmark) -> Result:
    """`result` with every number worked out again from its predictions and this gold."""
    if benchmark.signature(result.tolerance) != result.signature:
        raise IncomparableError(f"{benchmark.source} has changed since {result.title} was scored")
    saved = {trace.id: trace.prediction for trace in result.traces}
    predictions = []
    for gold in benchmark.traces:
        prediction = saved.get(gold.trace.id, _MISSING)
        with error_context(f"{result.title} on {benchmark.name}, trace {gold.trace.id!r}"):
            segments = validate_segments(
                gold.trace.text, prediction.segments, result.segmenter.label_schema
            )
        predictions.append(Prediction(() if prediction.error else segments, prediction.error))
    info, out_of_fold = result.segmenter, result.exposure == "out-of-fold"
    exposure = exposure_of(benchmark, info.tuned_on, out_of_fold=out_of_fold)
    fresh = assemble(benchmark, predictions, info, exposure, result.usage, result.tolerance)
    scored = ("metrics", "intervals", "traces", "benchmark", "exposure")
    return result.model_copy(update={field: getattr(fresh, field) for field in scored})
