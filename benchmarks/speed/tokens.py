"""Speed from token ids, with step limits, with workers and in a stream.

python -m benchmarks.speed.tokens

Rollouts are 4,000 of SmolLM2's tokens from `wide-rf`. Each time is the best of several: CPU time on
one core, but wall time for the workers.
"""

import os
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from tabulate import tabulate
from threadpoolctl import threadpool_limits
from transformers import AutoTokenizer

from benchmarks.speed.inputs import long_text
from rtseg_bench import load_benchmark, pretrained
from rtseg_segmenters import RTSeg

TOKENS, ROLLOUTS, ROUNDS = 4000, 48, 5
LIMITS = [(None, None), (32, 256), (16, 128), (None, 64)]
TARGETS = {"sentence": ">= 0.4", "lexical-ta": ">= 0.8"}
CHUNK = 4
"""Characters in a feed: about a token."""


class Row(NamedTuple):
    measure: str
    segmenter: str
    input: str
    value: float
    target: str = ""


def rows() -> list[Row]:
    tokenizer = pretrained.from_pretrained(AutoTokenizer, pretrained.DEFAULT_MODEL)
    whole = (gold.trace.text for gold in load_benchmark("wide-rf").traces)
    encoded = tokenizer(list(whole), add_special_tokens=False, verbose=False).input_ids
    long = [ids[:TOKENS] for ids in encoded if len(ids) >= TOKENS]
    rollouts = long[:: len(long) // ROLLOUTS][:ROLLOUTS]
    texts = tokenizer.batch_decode(rollouts)
    with threadpool_limits(1):
        return [*_id_rows(tokenizer, rollouts, texts), *_worker_rows(texts), *_stream_rows(texts)]


def _id_rows(tokenizer: Any, rollouts: list[list[int]], texts: list[str]) -> Iterator[Row]:
    for name, target in TARGETS.items():
        segmenter = RTSeg(name, cache=False)
        from_ids = partial(segmenter.batch_ids, rollouts, tokenizer=tokenizer)
        plain, *others = _best(
            time.process_time,
            partial(segmenter.batch, texts),
            *(partial(from_ids, min_tokens=least, max_tokens=most) for least, most in LIMITS),
        )
        yield Row("rollouts a second", name, "text", len(texts) / plain)
        for (least, most), seconds in zip(LIMITS, others, strict=True):
            given = f"ids, {least or 0} to {most} a step" if most else "ids"
            yield Row("speed over that on text", name, given, plain / seconds, target)


def _worker_rows(texts: list[str]) -> Iterator[Row]:
    cores = len(os.sched_getaffinity(0))
    for name in TARGETS:
        calls = (partial(RTSeg(name, workers=count).batch, texts * 4) for count in (1, cores))
        alone, together = _best(time.perf_counter, *calls)
        yield Row(f"speed-up with {cores} workers", name, "text", alone / together)


def _stream_rows(texts: list[str]) -> Iterator[Row]:
    sentence = RTSeg("sentence")
    delays = [delay for text in texts[::4] for delay in _delays(sentence, text)]
    measure = "characters from a step's end to its return"
    deciles = statistics.quantiles(delays, n=10)
    yield Row(f"{measure}, median", "sentence", "text", deciles[4], "<= 100")
    yield Row(f"{measure}, 90th percentile", "sentence", "text", deciles[8])
    for kind, text in {
        "text": long_text(10_000),
        "one line": "It is 4, so we go on. " * 450,
    }.items():
        calls = (partial(_delays, sentence, text * times) for times in (1, 10))
        short, long = _best(time.process_time, *calls, rounds=1)
        yield Row("streamed characters a second", "sentence", kind, len(text) / short)
        yield Row("cost of one, at 10 times the length", "sentence", kind, long / short / 10, "1")


def _delays(segmenter: RTSeg, text: str) -> list[int]:
    stream, delays = segmenter.stream(), []
    for start in range(0, len(text), CHUNK):
        chunk = text[start : start + CHUNK]
        delays += [start + len(chunk) - step.end for step in stream.feed(chunk)]
    return delays + [len(text) - step.end for step in stream.close()[:-1]]


def _best(
    clock: Callable[[], float], *calls: Callable[[], Any], rounds: int = ROUNDS
) -> Sequence[float]:
    """Taking turns spreads a busy spell over all the calls."""

    def seconds(call: Callable[[], Any]) -> float:
        started = clock()
        call()
        return clock() - started

    return [*map(min, zip(*([*map(seconds, calls)] for _ in range(rounds)), strict=True))]


if __name__ == "__main__":
    print(tabulate(rows(), "keys", "github", floatfmt=",.2f"))
