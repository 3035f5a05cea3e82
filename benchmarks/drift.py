"""How far bfloat16 moves each engine's scores from float32's: python -m benchmarks.drift

The gate's default tolerances rest on this. Each cell is the largest change over the benchmarks.
The zero-shot engines give float32's labels in any dtype, which benchmarks.parity checks.
"""

from tabulate import tabulate

from rtseg_bench import run_benchmark
from rtseg_bench.metrics.catalogue import METRICS

BOTH = ["starter", "human"]
BENCHMARKS = {
    "surprisal": BOTH,
    "entropy": BOTH,
    "topk-shift": BOTH,
    "semantic-shift": BOTH,
    "probe-rf": ["starter-rf", "human-rf"],
    "probe-ta": ["starter-ta", "human-ta"],
}


def main() -> None:
    rows = []
    for segmenter, benchmarks in BENCHMARKS.items():
        half, full = (
            run_benchmark(segmenter, benchmarks, options={"dtype": dtype})[list(METRICS)]
            for dtype in ("bfloat16", "float32")
        )
        rows.append([segmenter, *(half - full).abs().max()])
    headers = ["segmenter", *(metric.title for metric in METRICS.values())]
    print(tabulate(rows, headers, "github", floatfmt=".4f").replace("nan", "  -"))


if __name__ == "__main__":
    main()
