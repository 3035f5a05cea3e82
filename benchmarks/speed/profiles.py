"""Where the time goes in the cases that miss a target."""

import cProfile
import pstats
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from torch.profiler import profile

from benchmarks.speed.inputs import long_text, workloads
from rtseg_bench import Runner, Trace

TOP = 7


def rows() -> Iterator[dict[str, Any]]:
    short = workloads()["many short traces"]
    yield from _torch_rows("surprisal", "one long trace", [long_text(10_000)])
    yield from _torch_rows("surprisal", "short traces", short[:20])
    yield from _python_rows("lexical-ta", "short traces", short)


def _warm_runner(name: str) -> Runner:
    runner = Runner(name)
    runner.predict([Trace("", "Load the model. Then start.")])
    return runner


def _torch_rows(name: str, size: str, texts: list[str]) -> Iterator[dict[str, Any]]:
    """Shares of the wall time, by torch operator."""
    runner = _warm_runner(name)
    with profile() as profiler:
        outcome = runner.run_batch([Trace("", text) for text in texts])
    times = {event.key: event.self_cpu_time_total / 1e6 for event in profiler.key_averages()}
    times["Python, between operators"] = outcome.usage.seconds - sum(times.values())
    return _largest(name, size, times)


def _python_rows(name: str, size: str, texts: list[str]) -> Iterator[dict[str, Any]]:
    runner = _warm_runner(name)
    with cProfile.Profile() as profiler:
        runner.predict([Trace("", text) for text in texts])
    times: dict[str, float] = {}
    for (file, _, _), (_, _, own, *_) in pstats.Stats(profiler).stats.items():
        library = file.partition("site-packages/")[2].partition("/")[0]
        place = library or ("built-in calls" if file == "~" else Path(file).name)
        times[place] = times.get(place, 0) + own
    return _largest(name, size, times)


def _largest(name: str, size: str, times: dict[str, float]) -> Iterator[dict[str, Any]]:
    for place in sorted(times, key=times.__getitem__, reverse=True)[:TOP]:
        share = times[place] / sum(times.values())
        yield {"segmenter": name, "input": size, "place": place, "share": share}
