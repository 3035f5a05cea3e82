import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from rtseg_bench.cli import flags
from rtseg_bench.datasets.benchmark import load_benchmarks
from rtseg_bench.formats.records import DEFAULT_ENCODING
from rtseg_bench.plugins.settings import parse_settings
from rtseg_bench.running.setup import Setup

_METRICS = ("boundary_f1", "label_kappa")


def command(
    segmenter: flags.OneSegmenter,
    benchmarks: flags.Benchmarks,
    out: Annotated[Path, Option("--out", metavar="FOLDER", help="Where the weights go.")],
    model: flags.Model = None,
    settings: flags.Settings = [],
    encoding: flags.Encoding = DEFAULT_ENCODING,
    limit: flags.Limit = None,
    overwrite: flags.Overwrite = False,
    no_cache: flags.NoCache = False,
) -> None:
    """Fit a trainable segmenter on gold, with weights for each cross-validation fold."""
    from rtseg_bench.cli.output import progress, say, show
    from rtseg_bench.evaluation.run import RunSettings, run_all
    from rtseg_bench.evaluation.train import train
    from rtseg_bench.evaluation.train_report import check_for_slips, label_rows
    from rtseg_bench.report.plain_text import number, terminal_table
    from rtseg_bench.running.runner import Runner

    setup = Setup(segmenter, settings=parse_settings(settings, model))
    splits, cache = load_benchmarks(benchmarks, limit, encoding), flags.output_cache(no_cache)
    check_for_slips(splits)
    train(setup, splits, out, cache, overwrite=overwrite)
    words = ["rtseg-bench", "run", "--segmenter", segmenter, "--set", f"weights={out}"]
    words += [word for name in benchmarks for word in ("--benchmark", name)]
    say(f"Saved in {out}. For all its out-of-fold scores: {shlex.join(words)}")

    runner = Runner(segmenter, cache=cache, settings={**setup.settings, "weights": str(out)})
    with progress() as update:
        results = run_all([runner], splits, RunSettings(), progress=update)
    scores = [
        [result.benchmark.name, *(number(result.metrics[name]) for name in _METRICS), result.failed]
        for result in results
    ]
    show(terminal_table(["out of fold", *_METRICS, "failed traces"], scores))
    if rows := label_rows(splits, results):
        cells = [[*row[:2], number(row.precision), number(row.recall)] for row in rows]
        show("\n" + terminal_table(["label", "segments", "precision", "recall"], cells))
