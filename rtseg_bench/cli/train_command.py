import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from rtseg_bench.cli import flags
from rtseg_bench.datasets.benchmark import load_benchmarks
from rtseg_bench.formats.records import DEFAULT_ENCODING
from rtseg_bench.plugins.settings import parse_settings
from rtseg_bench.running.setup import Setup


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
    from rtseg_bench.cli.output import say
    from rtseg_bench.evaluation.train import train

    setup = Setup(segmenter, settings=parse_settings(settings, model))
    splits = load_benchmarks(benchmarks, limit, encoding)
    train(setup, splits, out, flags.output_cache(no_cache), overwrite=overwrite)
    words = ["rtseg-bench", "run", "--segmenter", segmenter, "--set", f"weights={out}"]
    words += [word for name in benchmarks for word in ("--benchmark", name)]
    say(f"Saved in {out}. For its out-of-fold score: {shlex.join(words)}")
