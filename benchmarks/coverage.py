"""How often the 95% intervals hold the truth: python -m benchmarks.coverage

A published result's questions stand in for a population whose score is known. Each trial draws a
benchmark from it and asks whether that benchmark's interval holds the population's score.
"""

import numpy as np
from tabulate import tabulate

from rtseg_bench.metrics.catalogue import METRICS, Metric
from rtseg_bench.results.store import load_results
from rtseg_bench.statistics.bootstrap import interval
from rtseg_bench.statistics.questions import question_tallies

TRIALS = 1000
SIZES = (12, 31, 54)
POPULATIONS = [
    ("punctuation", "human-rf", "boundary_f1"),
    ("punctuation", "human-ta", "boundary_f1"),
    ("punctuation", "wide-rf", "boundary_f1"),
    ("paragraph", "human-rf", "pk"),
    ("surprisal", "human-rf", "boundary_f1"),
    ("lexical-rf", "human-rf", "label_kappa"),
    ("lexical-ta", "human-ta", "label_kappa"),
]


def coverage(metric: Metric, population: np.ndarray, questions: int) -> float:
    truth = metric.of_totals(population.sum(0))
    draws = np.random.default_rng(0).integers(len(population), size=(TRIALS, questions))
    intervals = (interval(metric, population[drawn]) for drawn in draws)
    return sum(bool(ends and ends[0] <= truth <= ends[1]) for ends in intervals) / TRIALS


def main() -> None:
    results = {(each.title, each.benchmark.name): each for each in load_results(["published"])}
    rows = []
    for segmenter, benchmark, name in POPULATIONS:
        metric = METRICS[name]
        population = question_tallies(metric, results[segmenter, benchmark].traces)
        rows.append([segmenter, benchmark, name, *(coverage(metric, population, n) for n in SIZES)])
    headers = ["segmenter", "benchmark", "metric", *(f"{size} questions" for size in SIZES)]
    print(tabulate(rows, headers, "github", floatfmt=".3f"))


if __name__ == "__main__":
    main()
