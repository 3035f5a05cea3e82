from rtseg_bench.cli import flags
from rtseg_bench.datasets.benchmark import DEFAULT_SUITE, DEFAULT_TOLERANCE, load_benchmarks
from rtseg_bench.formats.records import DEFAULT_ENCODING
from rtseg_bench.running import weights_log


def command(
    segmenters: flags.Segmenters,
    benchmarks: flags.Benchmarks = [DEFAULT_SUITE],
    model: flags.Model = None,
    settings: flags.Settings = [],
    boundaries: flags.Boundaries = None,
    name: flags.Name = None,
    encoding: flags.Encoding = DEFAULT_ENCODING,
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
    from rtseg_bench.evaluation.run import RunSettings, run_all
    from rtseg_bench.results.model import GOLD

    given = boundaries == GOLD
    # From before a plug-in is imported, as it may start worker processes then.
    with weights_log.recording():
        runners = flags.make_runners(
            segmenters, settings, model, no_cache, None if given else boundaries
        )
        splits = load_benchmarks(benchmarks, limit, encoding)
        check_fields(by, (gold.meta for split in splits for gold in split.traces))
        with flags.on_workers(runners, ray, workers), flags.resume_hint(), progress() as update:
            results = run_all(
                runners,
                splits,
                RunSettings(tolerance, tuned_on, name, given),
                out,
                resume=resume,
                overwrite=overwrite,
                progress=update,
            )
    say(f"Saved in {out}")
    show_results(results, as_json=as_json, by=by, labels=labels)
