"""Searching a segmenter's options, and scoring the search itself out of fold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import digest
from rtseg_bench.core.privacy import without_secrets
from rtseg_bench.core.usage import Usage
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.datasets.folds import FOLDS, folds_to_learn_from
from rtseg_bench.evaluation.assemble import assemble, segmenter_info
from rtseg_bench.evaluation.exposure import Training
from rtseg_bench.evaluation.predicting import Work, predict
from rtseg_bench.evaluation.run import Progress
from rtseg_bench.evaluation.scoring import score_traces
from rtseg_bench.evaluation.train import train
from rtseg_bench.metrics.catalogue import Metric, all_metrics
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.plugins.options import Role, changed_options, role_of
from rtseg_bench.plugins.settings import scope_and_key
from rtseg_bench.results.model import Result, SegmenterInfo, Sweep, Trial
from rtseg_bench.running.runner import Runner
from rtseg_bench.running.setup import Setup

MAX_SETTINGS = 10_000
_REFIT = "the other folds"


def settings_of(runner: Runner, grid: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    if not grid:
        raise InputError(f"{runner.name} has nothing to search; give --grid KEY=A,B,...")
    for setting in grid:
        if role_of(runner.spec.options, scope_and_key(setting)[1]) == Role.SECRET:
            raise InputError(f"{setting} is a secret, and a sweep saves every value that it tries")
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
    progress: Progress = lambda *_: None,
    name: str | None = None,
) -> Result:
    """Each fold is cut with the setting that is best on the other folds."""
    folds = folds_to_learn_from([benchmark])
    visible = {
        fold: [not folds.holds_out(fold, gold.trace) for gold in benchmark.traces]
        for fold in range(FOLDS)
    }
    variants = [runner.with_settings(setting) for setting in settings]
    trials: list[Trial] = []
    losses: dict[int | None, list[float]] = {fold: [] for fold in (None, *range(FOLDS))}
    info, training = segmenter_info(runner, tuned_on), Training(knows_benchmark=True)
    # The grid may replace the runner's own members, so these come from the settings alone.
    info.developed_on, info.model, info.other_models = [], None, []
    with TemporaryDirectory() as scratch:
        refits = _Refits(benchmark, visible, Path(scratch))
        for setting, variant in zip(settings, variants, strict=True):
            progress(f"{runner.name} on {benchmark.name}, settings", len(trials), len(settings))
            variant.check_settings(setting)
            scores, learned = _scores(variant, benchmark, tolerance)
            metrics = {name: each.of(scores) for name, each in all_metrics().items()}
            trials.append(Trial(options=without_secrets(setting), metrics=metrics))
            losses[None].append(_loss(metric, scores))
            for fold, mask in visible.items():
                own = list(compress(scores, mask))
                if learned.knows_benchmark:
                    own, inner = _scores(*refits.without(fold, variant), tolerance)
                    # Weights that a plug-in loads by itself cannot be fitted anew.
                    unnested = inner.knows_benchmark and set(inner.benchmarks) != {_REFIT}
                    learned |= Training(in_sample=inner.in_sample or unnested)
                losses[fold].append(_loss(metric, own))
            training |= learned
            _inherit(info, variant, stated=bool(tuned_on))
            variant.unload()
    if min(losses[None]) == math.inf:
        raise InputError(f"{metric.name} is undefined for {runner.name} on {benchmark.name}")
    best = {fold: values.index(min(values)) for fold, values in losses.items()}
    traces = [gold.trace for gold in benchmark.traces]
    answers = {index: variants[index].predict(traces) for index in set(best.values())}
    chosen = [answers[best[folds.of(trace)]][index] for index, trace in enumerate(traces)]
    schemas = {variants[best[folds.of(trace)]].schema for trace in traces} - {None}
    info.label_schema = schemas.pop() if len(schemas) == 1 else None

    info.name, info.named = name or f"{info.name}-tuned", name is not None
    result = assemble(benchmark, chosen, info, training, Usage(), tolerance)
    result.hardware = runner.backend.describe().hardware
    result.sweep = Sweep(
        segmenter=runner.name,
        metric=metric.name,
        trials=trials,
        best=trials[best[None]].options,
        by_fold=[trials[best[fold]].options for fold in range(FOLDS)],
    )
    return result


class _Refits:
    """Weights that never saw a fold, with which to choose that fold's setting.

    The given weights would not do: those that cut the other folds were fitted on this one.
    """

    def __init__(
        self, benchmark: Benchmark, visible: Mapping[int, Sequence[bool]], scratch: Path
    ) -> None:
        self._scratch = scratch
        self._gold = {
            fold: replace(
                benchmark,
                name=_REFIT,
                all_traces=list(compress(benchmark.traces, mask)),
                limit=None,
            )
            for fold, mask in visible.items()
        }

    def without(self, fold: int, variant: Runner) -> tuple[Runner, Benchmark]:
        weights = {}
        for names, setup in variant.backend.describe().trained.items():
            # What only the sweep changes is a way to use the weights, so one fit serves them all.
            folder = self._scratch / digest(fold, str(setup.weights))
            if not folder.exists() and setup.manifest:
                runtime = changed_options(setup.options, Role.RUNTIME)
                as_trained = Setup(setup.source, setup.manifest.options | runtime)
                train(as_trained, [self._gold[fold]], folder, variant.cache)
            weights[".".join([*names, "weights"])] = str(folder)
        return variant.with_settings(weights), self._gold[fold]


def _scores(
    runner: Runner, benchmark: Benchmark, tolerance: int
) -> tuple[list[TraceScore], Training]:
    work = predict(runner, benchmark, Work())
    answers = [[prediction] for prediction in work.in_order()]
    return score_traces(benchmark, answers, runner.schema, tolerance), work.training


def _inherit(info: SegmenterInfo, variant: Runner, *, stated: bool) -> None:
    """A setting may bring members of its own."""
    own = variant.backend.describe()
    info.developed_on = list(dict.fromkeys([*info.developed_on, *own.developed_on]))
    models = list(dict.fromkeys(filter(None, [info.model, *info.other_models, *own.models])))
    info.model, info.other_models = next(iter(models), None), models[1:]
    known = info.tuned_on is not None and (stated or own.tuning_is_declared)
    info.tuned_on = list(dict.fromkeys([*(info.tuned_on or ()), *own.tuned_on])) if known else None


def _loss(metric: Metric, scores: Sequence[TraceScore]) -> float:
    value = metric.of(scores)
    return math.inf if value is None else metric.loss(value)
