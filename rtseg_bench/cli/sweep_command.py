import json
from collections.abc import Sequence
from itertools import combinations, product
from typing import Annotated, Any

from typer import Option

from rtseg_bench.cli import flags
from rtseg_bench.core.errors import InputError
from rtseg_bench.core.privacy import without_secrets
from rtseg_bench.datasets.benchmark import DEFAULT_SUITE, DEFAULT_TOLERANCE, load_benchmarks
from rtseg_bench.formats.records import DEFAULT_ENCODING
from rtseg_bench.plugins.options import as_setting
from rtseg_bench.plugins.settings import Typed, parse_value, split_setting
from rtseg_bench.running import weights_log
from rtseg_bench.running.runner import Runner

# One more would give more subsets than a sweep takes settings.
_MAX_POOL = 13


def command(
    segmenters: flags.Segmenters,
    benchmarks: flags.Benchmarks = [DEFAULT_SUITE],
    grid: Annotated[
        list[str],
        Option(
            "--grid",
            metavar="KEY=A,B,...",
            show_default=False,
            help="Values to try, or a JSON list of them; else the segmenter's own grid. Repeats.",
        ),
    ] = [],
    subsets: Annotated[
        list[str],
        Option(
            "--subsets",
            metavar="KEY=A,B,...",
            show_default=False,
            help="Also try every list of two or more of these, such as fusion's members. Repeats.",
        ),
    ] = [],
    metric: Annotated[
        str, Option("--metric", metavar="NAME", help="What to optimise.")
    ] = "boundary_f1",
    model: flags.Model = None,
    settings: flags.Settings = [],
    name: flags.Name = None,
    encoding: flags.Encoding = DEFAULT_ENCODING,
    limit: flags.Limit = None,
    tolerance: flags.Tolerance = DEFAULT_TOLERANCE,
    tuned_on: flags.TunedOn = [],
    out: flags.ResultsFolder = flags.DEFAULT_RESULTS,
    overwrite: flags.Overwrite = False,
    no_cache: flags.NoCache = False,
    as_json: flags.Json = False,
) -> None:
    """Search options, and report the out-of-fold score of the choice as NAME-tuned."""
    from rtseg_bench.cli.output import progress, say, show_results
    from rtseg_bench.evaluation.run import check_name, runner_arguments
    from rtseg_bench.evaluation.sweep import settings_of, sweep
    from rtseg_bench.metrics.catalogue import metric_named
    from rtseg_bench.results.store import save_result

    check_name(name, len(set(segmenters)))
    target = metric_named(metric)
    splits = load_benchmarks(benchmarks, limit, encoding)
    searched = ["--metric", target.name, *(word for axis in grid for word in ("--grid", axis))]
    searched += [word for axis in subsets for word in ("--subsets", axis)]
    results = []
    with (
        weights_log.recording(),
        flags.on_workers(flags.make_runners(segmenters, settings, model, no_cache)) as runners,
    ):
        for runner, split in product(runners, splits):
            choices = settings_of(runner, _grid(runner, grid) | _subsets(runner, subsets))
            with progress() as update:
                result = sweep(runner, choices, split, target, tolerance, tuned_on, update, name)
            arguments = runner_arguments(runner, result.segmenter.source) + searched
            result.command = without_secrets(
                result.command_for("sweep", *arguments, tuned_on=tuned_on)
            )
            save_result(result, out, overwrite=overwrite)
            results.append(result)
            best = result.sweep.best if result.sweep else {}
            chosen = " ".join(f"--set {as_setting(*option)}" for option in best.items())
            say(f"Best for {runner.name} on all of {split.name}, to use on other traces: {chosen}")
    say(f"Saved in {out}")
    show_results(results, as_json=as_json)


def _grid(runner: Runner, axes: Sequence[str]) -> dict[str, Sequence[Any]]:
    if not axes:
        space = runner.spec.search_space
        return {key: values for key, values in space.items() if key not in runner.setup.values}
    return {key: _values(runner, key, text) for key, text in map(split_setting, axes)}


def _subsets(runner: Runner, axes: Sequence[str]) -> dict[str, Sequence[Any]]:
    grid: dict[str, Sequence[Any]] = {}
    for key, text in map(split_setting, axes):
        pool = _values(runner, key, text)
        if not 2 <= len(pool) <= _MAX_POOL:
            raise InputError(f"--subsets takes 2 to {_MAX_POOL} values; {key} has {len(pool)}")
        sizes = range(2, len(pool) + 1)
        grid[key] = [list(subset) for size in sizes for subset in combinations(pool, size)]
    return grid


def _values(runner: Runner, key: str, text: str) -> list[Any]:
    try:
        values = json.loads(text)
    except ValueError:
        values = None
    if isinstance(values, list) and values:
        return values
    return [parse_value(runner.spec.options, key, Typed(part.strip())) for part in text.split(",")]
