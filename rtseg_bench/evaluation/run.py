"""The one run loop, for the command and for Python."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import digest
from rtseg_bench.core.spans import label_counts
from rtseg_bench.datasets.benchmark import DEFAULT_TOLERANCE, Benchmark
from rtseg_bench.evaluation.assemble import assemble, inputs_of, segmenter_info
from rtseg_bench.evaluation.exposure import was_met_in
from rtseg_bench.evaluation.predicting import Work, predict
from rtseg_bench.evaluation.saved_runs import SavedRun, run_journal
from rtseg_bench.plugins.options import as_setting
from rtseg_bench.results.model import GOLD, Result
from rtseg_bench.running.runner import Runner

Progress = Callable[[str, int, int], None]
"""Told the task, and how many of its items are done of how many."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunSettings:
    tolerance: int = DEFAULT_TOLERANCE
    tuned_on: Sequence[str] = ()
    name: str | None = None
    gold_boundaries: bool = False


def run_all(
    runners: Sequence[Runner],
    benchmarks: Sequence[Benchmark],
    settings: RunSettings,
    out: Path | None = None,
    *,
    resume: bool = False,
    overwrite: bool = False,
    restart: bool = False,
    progress: Progress = lambda *_: None,
) -> list[Result]:
    """A result for each segmenter and benchmark; with `out`, saved there as each is finished.

    `resume` continues an unfinished run in `out`; `restart` and `overwrite` drop it.
    """
    check_name(settings.name, len(runners))
    for runner in runners:  # Find misspelt names now, not after an hour's run.
        info = segmenter_info(runner, settings.tuned_on)
        was_met_in(benchmarks[0], [*(info.tuned_on or ()), *info.developed_on])
    jobs = list(product(runners, benchmarks))
    if out is None:
        return [_run(*job, settings, Work(), lambda _: None, progress) for job in jobs]
    own = {runner: runner.fingerprint() for runner in runners}
    fingerprints = [
        digest(
            own[runner],
            benchmark.source,
            benchmark.data_hash,
            [g.trace.id for g in benchmark.traces],
            vars(settings),
        )
        for runner, benchmark in jobs
    ]
    results = []
    with run_journal(
        out, digest(fingerprints), resume=resume, restart=restart or overwrite
    ) as journal:
        for (runner, benchmark), fingerprint in zip(jobs, fingerprints, strict=True):
            saved = SavedRun(out, journal, benchmark, fingerprint, resume=resume)
            result = saved.earlier
            if result is None or result.failed:
                result = _run(
                    runner, benchmark, settings, saved.work_done(), saved.record, progress
                )
                saved.save(result, overwrite=overwrite)
            results.append(result)
    return results


def check_name(name: str | None, segmenters: int) -> None:
    if name is not None and (segmenters > 1 or not name.strip()):
        raise InputError("a name must not be blank, and goes with one segmenter")


def runner_arguments(runner: Runner, source: str | None) -> list[str]:
    """The part of a command that a result's row does not give."""
    runtime = runner.backend.describe().runtime_options.items()
    return [
        "--segmenter",
        source or "",
        *(w for each in runtime for w in ("--set", as_setting(*each))),
    ]


def _run(
    runner: Runner,
    benchmark: Benchmark,
    settings: RunSettings,
    work: Work,
    record: Callable[[Work], None],
    progress: Progress,
) -> Result:
    given = settings.gold_boundaries
    task, total = (
        f"{runner.name} on {benchmark.name}",
        len(inputs_of(benchmark, gold_boundaries=given)),
    )

    def on_batch(new: Work) -> None:
        record(new)
        progress(task, len(work.predictions), total)

    progress(task, len(work.predictions), total)
    predictions = predict(
        runner, benchmark, work, gold_boundaries=given, on_batch=on_batch
    ).in_order()
    info = segmenter_info(runner, settings.tuned_on)
    info.name, info.named = settings.name or info.name, settings.name is not None
    info.boundaries = GOLD if given else info.boundaries
    if info.boundaries and not any(p.error or label_counts([p.segments]) for p in predictions):
        raise InputError(f"{runner.name} gives no labels, so --boundaries leaves it nothing to do")
    result = assemble(benchmark, predictions, info, work.training, work.usage, settings.tolerance)
    result.hardware = runner.backend.describe().hardware
    arguments = runner_arguments(runner, info.source)
    result.command = result.command_for("run", *arguments, tuned_on=settings.tuned_on)
    if result.exposure == "in-sample":
        log.warning(
            "%s used weights that were fitted on %s, on text that could not be traced to a fold, so"
            " it is not ranked. Members from `context.segmenter` are routed out of fold.",
            result.title,
            benchmark.name,
        )
    return result
