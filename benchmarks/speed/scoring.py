"""Pk and WindowDiff against NLTK's, on `wide-rf`."""

import time
from collections.abc import Iterator
from typing import Any

from nltk.metrics import segmentation

from rtseg_bench import boundaries, load_benchmark
from rtseg_bench.metrics.windows import pk_and_windowdiff, window_size
from rtseg_segmenters.rules.punctuation import punctuation_boundaries


def rows() -> Iterator[dict[str, Any]]:
    ours = theirs = 0.0
    for trace in load_benchmark("wide-rf").traces:
        text = trace.trace.text
        sides = boundaries(text, trace.annotations[""]), punctuation_boundaries(text)
        k = window_size(len(text), len(sides[0]) + 1)
        marks = [
            "".join("01"[gap in side] for gap in range(1, len(text))) for side in map(set, sides)
        ]
        started = time.perf_counter()
        found = pk_and_windowdiff(*sides, len(text), k)
        between = time.perf_counter()
        expected = segmentation.pk(*marks, k), segmentation.windowdiff(*marks, k)
        ours, theirs = ours + between - started, theirs + time.perf_counter() - between
        if found != expected:
            raise RuntimeError(f"{trace.trace.id}: ours gives {found}, and NLTK {expected}")
    yield {"ours, s": ours, "NLTK, s": theirs, "times NLTK": theirs / ours, "target": ">= 10"}
