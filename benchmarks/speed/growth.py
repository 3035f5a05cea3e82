"""How much longer ten times the text takes to segment and score. The target is at most 12."""

import time
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from benchmarks.speed.inputs import HOSTILE, long_text
from rtseg_bench import GoldTrace, Runner, Trace
from rtseg_bench.metrics.trace_score import score_trace

# The smaller input's characters: past the model's window, and long enough to time.
SIZES = {
    "punctuation": 100_000,
    "paragraph": 100_000,
    "sentence": 100_000,
    "clause": 100_000,
    "markers": 100_000,
    "lexical-ta": 50_000,
    "semantic-shift": 5000,
    "surprisal": 2000,
    "probe-ta": 2000,
    "zeroshot-rf": 100,
}


def rows() -> Iterator[dict[str, Any]]:
    for name, size in SIZES.items():
        _seconds(name, "Load the model. Then start.", 1)
        texts = {"usual text": long_text(10 * size)}
        texts |= {kind: (piece * 10 * size)[: 10 * size] for kind, piece in HOSTILE.items()}
        repeats = 1 if Runner(name).model else 5
        yield {"segmenter": name, "characters": f"{size:,}"} | {
            kind: _ratio(name, text, size, repeats) for kind, text in texts.items()
        }


def _ratio(name: str, text: str, size: int, repeats: int) -> float:
    """The whole over the mean of its distinct tenths, since real text varies in density."""
    tenths = {text[start : start + size] for start in range(0, len(text), size)}
    tenth = fmean(_seconds(name, each, repeats) for each in tenths)
    return _seconds(name, text, repeats) / tenth


def _seconds(name: str, text: str, repeats: int) -> float:
    times, trace = [], Trace("", text)
    for _ in range(repeats):
        [outcome] = Runner(name).stream([trace])
        [prediction] = outcome.predictions
        if prediction.error:
            raise RuntimeError(f"{name} failed on {text[:20]!r}: {prediction.error}")
        started, segments = time.perf_counter(), prediction.segments
        score_trace(GoldTrace(trace, {"": segments}), segments, 3, labelled=True)
        times.append(outcome.usage.seconds + time.perf_counter() - started)
    return min(times)
