"""Boundary F1 of `semantic-shift` at each threshold, on `starter` and `r1-ta`.

    python -m benchmarks.tuning.semantic_shift

The default is the threshold with the best mean.
"""

import pandas as pd

from rtseg_bench import run_benchmark
from rtseg_segmenters.semantic.plugin import THRESHOLDS


def main() -> None:
    scores = {}
    for threshold in THRESHOLDS:
        table = run_benchmark(
            "semantic-shift", ["starter", "r1-ta"], options={"threshold": threshold}
        )
        scores[threshold] = table.set_index("benchmark")["boundary_f1"]
    by_threshold = pd.DataFrame(scores).T
    by_threshold["mean"] = by_threshold.mean(axis=1)
    print(by_threshold.to_markdown(floatfmt=".3f"))
    print(f"\nBest threshold: {by_threshold['mean'].idxmax()}")


if __name__ == "__main__":
    main()
