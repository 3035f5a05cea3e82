from pathlib import Path
from typing import Annotated

from typer import Option

from rtseg_bench.cli import flags
from rtseg_bench.datasets.benchmark import DEFAULT_TOLERANCE, load_benchmarks
from rtseg_bench.formats.records import DEFAULT_ENCODING


def command(
    predictions: Annotated[
        Path, Option("--predictions", metavar="FILE", help="JSON Lines with id and segments.")
    ],
    benchmarks: flags.Benchmarks,
    name: flags.Name = None,
    encoding: flags.Encoding = DEFAULT_ENCODING,
    limit: flags.Limit = None,
    tolerance: flags.Tolerance = DEFAULT_TOLERANCE,
    tuned_on: flags.TunedOn = [],
    cross_validated_on: Annotated[
        list[str],
        Option(
            "--cross-validated-on",
            metavar="NAME",
            show_default=False,
            help="A benchmark that was learned from and predicted out of fold. Repeats.",
        ),
    ] = [],
    developed_on: Annotated[
        list[str],
        Option(
            "--developed-on",
            metavar="NAME",
            show_default=False,
            help="A benchmark whose scores or errors shaped the design. Repeats.",
        ),
    ] = [],
    by: flags.By = [],
    labels: flags.Labels = False,
    out: Annotated[
        Path | None, Option("--out", metavar="FOLDER", help="Save the results here.")
    ] = None,
    overwrite: flags.Overwrite = False,
    as_json: flags.Json = False,
) -> None:
    """Score segments that another program made."""
    from rtseg_bench.cli.output import check_fields, say, show_results
    from rtseg_bench.evaluation.submissions import score_predictions
    from rtseg_bench.results.store import save_result

    splits = load_benchmarks(benchmarks, limit, encoding)
    check_fields(by, (gold.meta for split in splits for gold in split.traces))
    results = score_predictions(
        predictions,
        splits,
        tolerance,
        name=name,
        tuned_on=tuned_on,
        cross_validated_on=cross_validated_on,
        developed_on=developed_on,
    )
    if out:
        for result in results:
            say(f"Saved {save_result(result, out, overwrite=overwrite)}")
    show_results(results, as_json=as_json, by=by, labels=labels)
