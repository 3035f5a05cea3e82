import json

from rtseg_bench.cli import flags
from rtseg_bench.datasets.benchmark import load_benchmarks
from rtseg_bench.datasets.folds import assign_folds
from rtseg_bench.formats.records import DEFAULT_ENCODING


def command(benchmarks: flags.Benchmarks, encoding: flags.Encoding = DEFAULT_ENCODING) -> None:
    """Print each trace's cross-validation fold, as JSON Lines."""
    from rtseg_bench.cli.output import show

    splits = load_benchmarks(benchmarks, None, encoding)
    folds = assign_folds(splits)
    rows = (
        {"benchmark": split.name, "id": gold.trace.id, "fold": folds.of(gold.trace)}
        for split in splits
        for gold in split.traces
    )
    show("\n".join(map(json.dumps, rows)))
