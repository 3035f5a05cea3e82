"""What each row costs without the cache, though many runs were cached or never timed."""

from collections.abc import Sequence
from typing import NamedTuple

from rtseg_bench.results.model import Result

CHARACTERS = 10_000


class Timing(NamedTuple):
    seconds: float
    """For each CHARACTERS characters."""
    run: Result
    """The run that was timed."""


def timing_of(result: Result, others: Sequence[Result]) -> Timing | None:
    """From its own run, else from one of the same segmenter, options and hardware.

    A run on the same data is preferred, and then the longest.
    """
    runs = [run for run in others if run.usage.uncached and not run.failed and _alike(run, result)]
    if not runs:
        return None
    run = max(
        runs,
        key=lambda run: (
            run is result,
            run.signature == result.signature,
            _characters(run),
            run.signature,
        ),
    )
    return Timing(run.usage.seconds * CHARACTERS / _characters(run), run)


def _alike(run: Result, result: Result) -> bool:
    name = result.sweep.segmenter if result.sweep else result.segmenter.name
    return run is result or (
        run.segmenter.name == name
        and run.segmenter.source == result.segmenter.source
        and run.segmenter.options == result.segmenter.options
        and run.segmenter.boundaries == result.segmenter.boundaries
        and run.hardware == result.hardware
        and not _chose_other_work(result)
    )


def _chose_other_work(result: Result) -> bool:
    """A sweep's choice of anything but a number, such as members or a model, can cost far more."""
    return result.sweep is not None and any(
        value != result.segmenter.options.get(key) and not isinstance(value, int | float)
        for setting in result.sweep.by_fold
        for key, value in setting.items()
    )


def _characters(result: Result) -> int:
    return sum(trace.characters for trace in result.traces)
