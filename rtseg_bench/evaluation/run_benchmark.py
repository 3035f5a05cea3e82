"""Running and scoring a benchmark from Python."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.datasets.benchmark import DEFAULT_SUITE, DEFAULT_TOLERANCE, load_benchmarks
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.plugins.segmenter import SegmenterSpec
from rtseg_bench.running.runner import Runner

if TYPE_CHECKING:
    import pandas as pd


def run_benchmark(
    segmenter: str | SegmenterSpec | Iterable[str | SegmenterSpec],
    benchmark: str | Path | Iterable[str | Path] = DEFAULT_SUITE,
    *,
    options: dict[str, Any] | None = None,
    limit: int | None = None,
    tolerance: int = DEFAULT_TOLERANCE,
    tuned_on: str | Sequence[str] = (),
    cache: bool = True,
    out: str | Path | None = None,
) -> "pd.DataFrame":
    """A row for each segmenter and benchmark, and a column for each metric and interval end.

    With `out`, the results are also saved in that folder, as `rtseg-bench run` saves them.
    """
    import pandas as pd

    from rtseg_bench.evaluation.assemble import evaluate
    from rtseg_bench.results.store import save_result

    if tolerance < 0:
        raise InputError(f"the tolerance must not be negative; got {tolerance}")
    outputs = OutputCache.on_disk() if cache else OutputCache()
    segmenters = [segmenter] if isinstance(segmenter, str | SegmenterSpec) else segmenter
    runners = [Runner(each, options, outputs) for each in segmenters]
    splits = load_benchmarks([benchmark] if isinstance(benchmark, str | Path) else benchmark, limit)
    stated = [tuned_on] if isinstance(tuned_on, str) else tuned_on
    rows = []
    for runner in runners:
        for split in splits:
            batch_results = runner.stream(gold.trace for gold in split.traces)
            result = evaluate(runner, split, batch_results, tolerance, stated)
            if out:
                save_result(result, Path(out))
            row = result.summary()
            row |= row.pop("metrics")
            for name, ends in row.pop("intervals").items():
                row[f"{name}_low"], row[f"{name}_high"] = ends or (None, None)
            rows.append({key: float("nan") if cell is None else cell for key, cell in row.items()})
    return pd.DataFrame(rows)
