"""From a segmenter, or another program's predictions, to a result."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.traces import Prediction
from rtseg_bench.core.usage import Usage
from rtseg_bench.datasets.benchmark import Benchmark, text_hashes
from rtseg_bench.evaluation.scoring import annotator_agreement, score_traces
from rtseg_bench.plugins.environment import hardware, library_versions
from rtseg_bench.plugins.options import HARDWARE_OPTIONS, MODEL_OPTION, as_json, changed_options
from rtseg_bench.results.model import BenchmarkInfo, Exposure, Result, SegmenterInfo, TraceResult
from rtseg_bench.running.runner import BatchResult, Runner
from rtseg_bench.statistics.bootstrap import estimate

NOTHING, OTHER_DATA = "nothing", "other"
_NOT_TUNING = {MODEL_OPTION, *HARDWARE_OPTIONS, "revision", "weights"}


def evaluate(
    runner: Runner,
    benchmark: Benchmark,
    batch_results: Iterable[BatchResult],
    tolerance: int,
    tuned_on: Sequence[str] = (),
) -> Result:
    """Score what `runner` gave for the benchmark's traces. `tuned_on` is the user's statement."""
    predictions, usage = [], Usage()
    for batch_result in batch_results:
        predictions += batch_result.predictions
        usage += batch_result.usage
    info = segmenter_info(runner, tuned_on)
    known = runner.manifest is not None and any(
        runner.manifest.folds.of(gold.trace) is not None for gold in benchmark.traces
    )
    exposure = exposure_of(benchmark, info.tuned_on, out_of_fold=known)
    result = assemble(benchmark, predictions, info, exposure, usage, tolerance)
    result.hardware = runner.hardware
    result.command = result.command_for("run", "--segmenter", info.source or "", tuned_on=tuned_on)
    return result


def segmenter_info(runner: Runner, stated: Sequence[str] = ()) -> SegmenterInfo:
    changed = changed_options(runner.options)
    declared = runner.spec.tuned_on
    if stated:
        tuned_on = list(dict.fromkeys([*(declared or ()), *stated]))
    elif declared is None or changed.keys() - _NOT_TUNING:
        # Only the user knows how they came to choose other options.
        tuned_on = None
    else:
        tuned_on = list(declared)
    return SegmenterInfo(
        name=runner.name,
        source=runner.source if isinstance(runner.source, str) else runner.name,
        options=as_json(runner.options),
        changed_options=changed,
        label_schema=runner.schema,
        model=runner.model,
        tuned_on=tuned_on and [name for name in tuned_on if name != NOTHING],
        trained_on=runner.manifest.benchmarks if runner.manifest else [],
    )


def tuning_hashes(tuned_on: Iterable[str]) -> set[str]:
    try:
        return text_hashes(name for name in tuned_on if name not in (NOTHING, OTHER_DATA))
    except InputError as error:
        raise InputError(
            f"tuned on {error} (or say {NOTHING!r}, or {OTHER_DATA!r} for data of your own)"
        ) from None


def exposure_of(
    benchmark: Benchmark, tuned_on: Sequence[str] | None, *, out_of_fold: bool
) -> Exposure:
    """Goes by the texts, so that a renamed copy or a second schema hides nothing."""
    if tuned_on is None:
        return "unstated"
    if benchmark.has_any(tuning_hashes(tuned_on)):
        return "tuned"
    return "out-of-fold" if out_of_fold else "unseen"


def assemble(
    benchmark: Benchmark,
    predictions: Sequence[Prediction],
    segmenter: SegmenterInfo,
    exposure: Exposure,
    usage: Usage,
    tolerance: int,
) -> Result:
    scores = score_traces(benchmark, predictions, segmenter.label_schema, tolerance)
    return Result(
        **dict(estimate(scores)),
        created=datetime.now(UTC),
        segmenter=segmenter,
        benchmark=BenchmarkInfo(
            name=benchmark.name,
            source=benchmark.source,
            data_hash=benchmark.data_hash,
            limit=benchmark.limit,
            label_schema=benchmark.schema,
            card=benchmark.card,
            agreement=annotator_agreement(benchmark, tolerance),
        ),
        tolerance=tolerance,
        signature=benchmark.signature(tolerance),
        exposure=exposure,
        usage=usage,
        hardware=hardware(),
        versions=library_versions(),
        traces=[
            TraceResult(
                **dict(score),
                segments=[segment[:3] for segment in prediction.segments],
                error=prediction.error,
            )
            for score, prediction in zip(scores, predictions, strict=True)
        ],
    )
