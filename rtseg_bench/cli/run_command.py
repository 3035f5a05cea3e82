from rtseg_bench.cli import flags
from rtseg_bench.datasets.benchmark import DEFAULT_SUITE, DEFAULT_TOLERANCE, load_benchmarks


def command(
    segmenters: flags.Segmenters,
    benchmarks: flags.Benchmarks = [DEFAULT_SUITE],
    model: flags.Model = None,
    settings: flags.Settings = [],
    limit: flags.Limit = None,
    tolerance: flags.Tolerance = DEFAULT_TOLERANCE,
    tuned_on: flags.TunedOn = [],
    by: flags.By = [],
    labels: flags.Labels = False,
    out: flags.ResultsFolder = flags.DEFAULT_RESULTS,
    overwrite: flags.Overwrite = False,
    resume: flags.Resume = False,
    no_cache: flags.NoCache = False,
    as_json: flags.Json = False,
    ray: flags.Ray = None,
    workers: flags.Workers = None,
) -> None:
    """Run segmenters on benchmarks, print the scores and save the results."""
    from rtseg_bench.cli.output import check_fields, progress, say, show_results
    from rtseg_bench.evaluation.assemble import tuning_hashes
    from rtseg_bench.evaluation.run import run_and_save

    runners = flags.make_runners(segmenters, settings, model, no_cache)
    splits = load_benchmarks(benchmarks, limit)
    # Find misspelt names now, not after an hour's run.
    check_fields(by, (gold.meta for split in splits for gold in split.traces))
    tuning_hashes([*tuned_on, *(name for r in runners for name in r.spec.tuned_on or ())])
    with flags.on_ray(runners, ray, workers) as placed, flags.resume_hint(), progress() as update:
        results = run_and_save(
            placed,
            splits,
            out,
            tolerance=tolerance,
            tuned_on=tuned_on,
            resume=resume,
            overwrite=overwrite,
            progress=lambda runner, split, done: update(
                f"{runner.name} on {split.name}", done, len(split.traces)
            ),
        )
    say(f"Saved in {out}")
    show_results(results, as_json=as_json, by=by, labels=labels)
