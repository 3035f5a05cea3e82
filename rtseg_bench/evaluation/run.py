"""Running segmenters on benchmarks so that an interruption loses no finished batch."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import digest
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.evaluation.assemble import evaluate
from rtseg_bench.results.model import Result
from rtseg_bench.results.store import read_result, save_result
from rtseg_bench.running.journal import Journal, open_journal
from rtseg_bench.running.runner import BatchResult, Runner

Progress = Callable[[Runner, Benchmark, int], None]
"""Told how many of the benchmark's traces the runner has done."""


def run_and_save(
    runners: Sequence[Runner],
    benchmarks: Sequence[Benchmark],
    out: Path,
    *,
    tolerance: int,
    tuned_on: Sequence[str],
    resume: bool,
    overwrite: bool,
    progress: Progress,
) -> list[Result]:
    if out.is_file():
        raise InputError(f"{out} is a file; results go in a folder")
    settings = digest(
        [runner.fingerprint() for runner in runners],
        [(b.signature(tolerance), [gold.trace.id for gold in b.traces]) for b in benchmarks],
        list(tuned_on),
    )
    path = out / f".run-{settings[:16]}.journal"
    if resume and not path.exists() and any(out.glob(".run-*.journal")):
        raise InputError(
            f"cannot resume: the unfinished run in {out} had other data, segmenters or settings"
        )
    results = []
    with open_journal(path) as journal:
        if journal.entries and not resume:
            if not overwrite:
                raise InputError(
                    f"{out} holds an unfinished run of this command;"
                    " pass --resume to continue it, or --overwrite to start again"
                )
            journal.clear()
        saved = {entry["job"]: entry["saved"] for entry in journal.entries if "saved" in entry}
        for job, (runner, benchmark) in enumerate(product(runners, benchmarks)):
            result = read_result(out / saved[job]) if job in saved else None
            if result is None:
                batch_results = _batch_results(runner, benchmark, journal, job, progress)
                result = evaluate(runner, benchmark, batch_results, tolerance, tuned_on)
                written = save_result(result, out, overwrite=overwrite)
                journal.append({"job": job, "saved": str(written.relative_to(out))})
            results.append(result)
    return results


def _batch_results(
    runner: Runner, benchmark: Benchmark, journal: Journal, job: int, progress: Progress
) -> Iterator[BatchResult]:
    done = 0
    for entry in journal.entries:
        if entry["job"] == job and "predictions" in entry:
            batch_result = BatchResult.from_json(entry)
            done += len(batch_result.predictions)
            yield batch_result
    progress(runner, benchmark, done)
    for batch_result in runner.stream(gold.trace for gold in benchmark.traces[done:]):
        journal.append({"job": job} | batch_result.as_json())
        done += len(batch_result.predictions)
        progress(runner, benchmark, done)
        yield batch_result
