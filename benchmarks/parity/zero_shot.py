"""Checks the zero-shot labels against the float32 Hugging Face pipeline's, on random units.

    python -m benchmarks.parity.zero_shot

Exits with 1 unless 99% of the labels agree and every difference is a near tie.
"""

import argparse
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from tabulate import tabulate
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from rtseg_bench import RF, Context, load_benchmark
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.unit_texts import unit_texts
from rtseg_segmenters.zero_shot.options import DEFAULT_MODEL, ZeroShotOptions
from rtseg_segmenters.zero_shot.segmenter import ZeroShotSegmenter

MODELS = (DEFAULT_MODEL, "FacebookAI/roberta-large-mnli", "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli")


class Parity(NamedTuple):
    model: str
    units: int
    same_label: int
    widest_miss: float
    """The pipeline's logit gap between its label and ours, at most."""
    worst_rounding: float
    """How far the first pass moved the gap between the best label and another, at most."""
    margin: float

    @property
    def holds(self) -> bool:
        return self.same_label >= 0.99 * self.units and self.widest_miss < self.margin


def random_units(benchmark: str, count: int) -> list[str]:
    """Distinct sentences, or all that there are."""
    texts = (gold.trace.text for gold in load_benchmark(benchmark).traces)
    units = sorted({unit for text in texts for unit in unit_texts(text, "sent").values()})
    return random.Random(0).sample(units, min(count, len(units)))


def reference_pipeline(options: ZeroShotOptions) -> Any:
    """The pipeline in float32, on its own untouched copy of the model."""
    checkpoint = Checkpoint.resolve(options.model_copy(update={"dtype": "float32"}), Context())
    return pipeline(
        "zero-shot-classification",
        model=checkpoint.load_model(AutoModelForSequenceClassification),
        tokenizer=checkpoint.load(AutoTokenizer),
    )


def compare(options: ZeroShotOptions, units: Sequence[str]) -> Parity:
    labels, rows = list(options.labels), np.arange(len(units))
    answers = reference_pipeline(options)(list(units), labels, batch_size=len(labels))
    # The logarithm of a softmax keeps the gaps between logits.
    theirs = np.log([[a["scores"][a["labels"].index(name)] for name in labels] for a in answers])
    best = theirs.argmax(axis=1)

    segmenter = ZeroShotSegmenter(options, Context())
    ours = np.array([labels.index(label) for label in segmenter.classify(units)])
    scorer = segmenter.scorer
    errors = scorer.table(units, segmenter.hypotheses, scorer.checkpoint.dtype)[0] - theirs
    return Parity(
        options.model_name,
        len(units),
        int((ours == best).sum()),
        float((theirs[rows, best] - theirs[rows, ours]).max()),
        float(np.abs(errors - errors[rows, best, None]).max()),
        scorer.margin,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", action="append", help="default: the three named models")
    parser.add_argument("--benchmark", default="human-rf")
    parser.add_argument("--units", type=int, default=300)
    arguments = parser.parse_args()
    units = random_units(arguments.benchmark, arguments.units)
    results = []
    for model in arguments.model or MODELS:
        results.append(compare(ZeroShotOptions(model_name=model, labels=RF.labels), units))
        print(tabulate(results[-1:], "keys", floatfmt=".4f"), end="\n\n", flush=True)
    return 0 if all(result.holds for result in results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
