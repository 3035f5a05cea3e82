"""Searching a segmenter's options, and scoring the search itself out of fold."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.usage import Usage
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.datasets.folds import FOLDS, folds_to_learn_from
from rtseg_bench.evaluation.assemble import assemble, exposure_of, segmenter_info
from rtseg_bench.evaluation.scoring import score_traces
from rtseg_bench.metrics.catalogue import METRICS, Metric
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.results.model import Result, Sweep, Trial
from rtseg_bench.running.runner import Runner

MAX_SETTINGS = 10_000


def settings_of(runner: Runner, grid: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    if not grid:
        raise InputError(f"{runner.name} has nothing to search; give --grid KEY=A,B,...")
    if (count := math.prod(map(len, grid.values()))) > MAX_SETTINGS:
        raise InputError(f"the grid has {count:,} settings; the limit is {MAX_SETTINGS:,}")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def sweep(
    runner: Runner,
    settings: Sequence[dict[str, Any]],
    benchmark: Benchmark,
    metric: Metric,
    tolerance: int,
    tuned_on: Sequence[str] = (),
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Result:
    """Each fold is cut with the setting that is best on the other folds."""
    folds = folds_to_learn_from([benchmark])
    traces = [gold.trace for gold in benchmark.traces]
    fold_of = [folds.of(trace) for trace in traces]
    visible = {f: [not folds.holds_out(f, trace) for trace in traces] for f in range(FOLDS)}
    variants = [runner.with_options(setting) for setting in settings]
    trials: list[Trial] = []
    losses: dict[int | None, list[float]] = {fold: [] for fold in (None, *range(FOLDS))}
    for setting, variant in zip(settings, variants, strict=True):
        progress(f"{runner.name} on {benchmark.name}, settings", len(trials), len(settings))
        predictions = variant.predict(traces)
        scores = score_traces(benchmark, predictions, variant.schema, tolerance)
        metrics = {name: each.of(scores) for name, each in METRICS.items()}
        trials.append(Trial(options=setting, metrics=metrics))
        losses[None].append(_loss(metric, scores))
        for fold, mask in visible.items():
            losses[fold].append(
                _loss(metric, [s for s, ok in zip(scores, mask, strict=True) if ok])
            )
        variant.unload()
    if min(losses[None]) == math.inf:
        raise InputError(f"{metric.name} is undefined for {runner.name} on {benchmark.name}")
    best = {fold: values.index(min(values)) for fold, values in losses.items()}
    answers = {index: variants[index].predict(traces) for index in set(best.values())}
    chosen = [answers[best[fold]][index] for index, fold in enumerate(fold_of)]

    info = segmenter_info(runner, tuned_on)
    exposure = exposure_of(benchmark, info.tuned_on, out_of_fold=True)
    info = info.model_copy(update={"name": f"{info.name}-tuned"})
    result = assemble(benchmark, chosen, info, exposure, Usage(), tolerance)
    result.hardware = runner.hardware
    result.sweep = Sweep(
        segmenter=runner.name,
        metric=metric.name,
        trials=trials,
        best=settings[best[None]],
        by_fold=[settings[best[fold]] for fold in range(FOLDS)],
    )
    return result


def _loss(metric: Metric, scores: Sequence[TraceScore]) -> float:
    value = metric.of(scores)
    return math.inf if value is None else metric.loss(value)
