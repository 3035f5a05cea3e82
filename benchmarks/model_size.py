"""Whether a larger model's signals tell gold boundaries from other punctuation.

    python -m benchmarks.model_size [MODEL ...]

For each signal, the area under the ROC curve at the candidates: the chance that a gold boundary is
stronger than another candidate of its trace. It is 0.5 for noise, and needs no threshold. Areas are
averaged over annotators, then over the traces that have both kinds of candidate. The last column is
the change from the first model to the last. Intervals are 95%, by resampling traces.
"""

import sys
from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.stats import bootstrap
from sklearn.metrics import roc_auc_score
from tabulate import tabulate

from rtseg_bench import Context, GoldTrace, OutputCache, boundaries, load_benchmark
from rtseg_bench.datasets.benchmark import DEFAULT_TOLERANCE
from rtseg_bench.metrics.matching import match_boundaries
from rtseg_segmenters.forced_decoding.options import EntropyOptions, ReaderOptions, SurprisalOptions
from rtseg_segmenters.forced_decoding.reader import Reader
from rtseg_segmenters.forced_decoding.rule import mean_shifts
from rtseg_segmenters.forced_decoding.segmenters import candidate_tokens
from rtseg_segmenters.models.causal.reader import Signals

MODELS = [f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M", "1.7B")]
BENCHMARKS = ("human-rf", "human-ta", "human-episodes")
# Each token's strength, as the segmenter of that name has it by default.
STRENGTHS: dict[str, Callable[[Signals], np.ndarray]] = {
    "surprisal": lambda signals: -mean_shifts(signals.surprisal, SurprisalOptions().window),
    "entropy": lambda signals: -mean_shifts(signals.entropy, EntropyOptions().window),
    "topk-shift": lambda signals: signals.shift,
}


def area(gold: GoldTrace, ends: np.ndarray, strengths: np.ndarray) -> float:
    """NaN where every annotator takes all the candidates, or none."""
    text, areas = gold.trace.text, []
    candidates, tokens = candidate_tokens(text, ends)
    known = ~np.isnan(strengths[tokens])
    for segments in gold.annotations.values():
        pairs = match_boundaries(boundaries(text, segments), candidates.tolist(), DEFAULT_TOLERANCE)
        is_gold = np.isin(candidates[known], [candidate for _, candidate in pairs])
        if 0 < is_gold.sum() < len(is_gold):
            areas.append(roc_auc_score(is_gold, strengths[tokens][known]))
    return float(np.mean(areas)) if areas else np.nan


def with_interval(values: np.ndarray) -> str:
    values = values[~np.isnan(values)]
    low, high = bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    return f"{values.mean():.3f} [{low:.3f}, {high:.3f}]"


def main(models: list[str]) -> None:
    context, rows = Context(OutputCache.on_disk()), []
    gold = {name: load_benchmark(name).traces for name in BENCHMARKS}
    signals = {
        (model, name): Reader(ReaderOptions(model_name=model), context).signals(
            [each.trace for each in gold[name]]
        )
        for model, name in product(models, BENCHMARKS)
    }
    for name, (signal, strengths) in product(BENCHMARKS, STRENGTHS.items()):
        areas = np.array(
            [
                [
                    area(each, own.ends, strengths(own))
                    for each, own in zip(gold[name], signals[model, name], strict=True)
                ]
                for model in models
            ]
        )
        change = with_interval(areas[-1] - areas[0])
        rows.append([name, signal, (~np.isnan(areas[0])).sum(), *map(with_interval, areas), change])
    names = [model.rpartition("/")[2] for model in models]
    print(tabulate(rows, ["benchmark", "signal", "traces", *names, "change"], "github"))


if __name__ == "__main__":
    main(sys.argv[1:] or MODELS)
