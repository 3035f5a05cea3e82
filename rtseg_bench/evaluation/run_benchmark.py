"""Running and scoring a benchmark from Python."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.datasets.benchmark import DEFAULT_SUITE, DEFAULT_TOLERANCE, load_benchmarks
from rtseg_bench.formats.records import DEFAULT_ENCODING
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.plugins.segmenter import SegmenterSpec
from rtseg_bench.running import weights_log
from rtseg_bench.running.runner import Runner, check_settings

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
    resume: bool = False,
    name: str | None = None,
    boundaries: str | SegmenterSpec | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> "pd.DataFrame":
    """A row for each segmenter and benchmark, and a column for each metric and interval end.

    With `out`, the results are also saved in that folder, as `rtseg-bench run` saves them.
    """
    import pandas as pd

    from rtseg_bench.evaluation.run import RunSettings, run_all
    from rtseg_bench.results.model import GOLD

    if tolerance < 0:
        raise InputError(f"the tolerance must not be negative; got {tolerance}")
    outputs = OutputCache.on_disk() if cache else OutputCache()
    segmenters = [segmenter] if isinstance(segmenter, str | SegmenterSpec) else segmenter
    names = [benchmark] if isinstance(benchmark, str | Path) else benchmark
    stated = [tuned_on] if isinstance(tuned_on, str) else list(tuned_on)
    given = boundaries == GOLD
    with weights_log.recording():
        runners = [
            Runner(each, None, outputs, boundaries=None if given else boundaries, settings=options)
            for each in segmenters
        ]
        check_settings(runners, options or {})
        results = run_all(
            runners,
            load_benchmarks(names, limit, encoding),
            RunSettings(tolerance, stated, name, given),
            Path(out) if out else None,
            resume=resume,
            # A notebook's cell that was interrupted is simply run again.
            restart=True,
        )
    return pd.DataFrame([_row(result.summary()) for result in results])


def _row(summary: dict[str, Any]) -> dict[str, Any]:
    metrics = summary.pop("metrics")
    row = summary | metrics
    for name, ends in row.pop("intervals").items():
        row[f"{name}_low"], row[f"{name}_high"] = ends or (None, None)
    return {key: float("nan") if cell is None else cell for key, cell in row.items()}
