"""How well each label's predicted share of a trace follows the gold's, on the human benchmarks.

python -m benchmarks.label_shares [RESULTS]    # reads leaderboard/results by default

A share counts the characters that have a gold label, white space aside, pooled over annotators.
"""

import sys
from pathlib import Path

import numpy as np
from tabulate import tabulate

from rtseg_bench.metrics.labels import tallies
from rtseg_bench.results.model import Result

SCHEMAS = ("rf", "ta", "episodes")
FAMILIES = ("lexical", "probe")


def table(folder: Path, schema: str) -> str:
    columns = {}
    for family in FAMILIES:
        path = folder / f"human-{schema}" / f"{family}-{schema}.json"
        result = Result.model_validate_json(path.read_bytes())
        labels, counts = tallies([trace.confusion or () for trace in result.traces])
        _, gold, predicted = counts.transpose(1, 2, 0) / counts[:, 1].sum(1)
        columns |= {
            f"`human-{schema}`": labels,
            "gold share": [f"{share:.1%}" for share in gold.mean(1)],
            f"`{family}-{schema}` share": [f"{share:.1%}" for share in predicted.mean(1)],
            f"`{family}-{schema}` r": [*map(_correlation, gold, predicted)],
        }
    return tabulate(columns, "keys", "github", disable_numparse=True)


def _correlation(gold: np.ndarray, predicted: np.ndarray) -> str:
    """Pearson's, over the traces."""
    return f"{np.corrcoef(gold, predicted)[0, 1]:.2f}" if gold.std() and predicted.std() else "-"


if __name__ == "__main__":
    results = Path(sys.argv[1] if sys.argv[1:] else "leaderboard/results")
    print(*(table(results, schema) for schema in SCHEMAS), sep="\n\n")
