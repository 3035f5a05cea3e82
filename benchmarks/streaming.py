"""What trained segmenters lose by streaming, out of fold.

python -m benchmarks.streaming [SEGMENTER ...] [--look-ahead AHEAD BEHIND STRIDE]

The sizes replace the segmenter's own declaration.
"""

import argparse
from dataclasses import replace
from functools import partial

from tabulate import tabulate

from rtseg_bench import LookAhead, Runner, Segment, SegmenterSpec, function_segmenter, run_benchmark
from rtseg_segmenters import RTSeg

METRICS = {"boundary_f1": 0.01, "label_kappa": 0.03}
"""With the most that may be lost."""


def streamed(segmenter: RTSeg, text: str, question: str | None) -> list[Segment]:
    """Chunking makes no difference, so one feed will do."""
    stream = segmenter.stream(question=question)
    return stream.feed(text) + stream.close()


def rows(spec: SegmenterSpec) -> list[tuple[object, ...]]:
    assert spec.schema
    benchmark = f"human-{spec.schema.name}"
    function = partial(streamed, RTSeg(spec, cache=False))
    stream = function_segmenter("streamed", function, schema=spec.schema, tuned_on=())
    frame = run_benchmark([spec, stream], benchmark)
    # The run follows every use of weights, those for a stream's windows included.
    if frame["failed"].any() or set(frame["exposure"]) != {"out-of-fold"}:
        raise SystemExit(f"{spec.name} failed, or did not run out of fold:\n{frame.T}")
    return [
        (spec.name, benchmark, metric, *frame[metric], -frame[metric].diff()[1], most)
        for metric, most in METRICS.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("segmenters", nargs="*", default=["lexical-rf", "lexical-ta"])
    parser.add_argument("--look-ahead", nargs=3, type=int, metavar=("AHEAD", "BEHIND", "STRIDE"))
    arguments = parser.parse_args()
    specs = [Runner(name).spec for name in arguments.segmenters]
    if arguments.look_ahead:
        specs = [replace(spec, streaming=LookAhead(*arguments.look_ahead)) for spec in specs]
    headers = ["Segmenter", "Benchmark", "Metric", "Whole", "Streamed", "Loss", "At most"]
    table = [row for spec in specs for row in rows(spec)]
    print(tabulate(table, headers, "github", floatfmt=".3f"))


if __name__ == "__main__":
    main()
