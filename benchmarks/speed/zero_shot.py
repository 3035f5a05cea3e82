"""Zero-shot units a second against the Hugging Face pipeline: cache off, loading aside.

python -m benchmarks.speed.zero_shot          # BART-large-MNLI on the CPU
python -m benchmarks.speed.zero_shot --gpu    # its shape with random weights; no download
"""

import argparse
import random
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch
from tabulate import tabulate
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from transformers import BartConfig, BartForSequenceClassification, PreTrainedTokenizerFast

from benchmarks.parity.zero_shot import random_units, reference_pipeline
from benchmarks.speed.ceiling import ceiling_flops, flops_per_token, seconds
from rtseg_bench import RF, TA, Context, Schema, pretrained
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.zero_shot.options import DEFAULT_MODEL, ZeroShotOptions
from rtseg_segmenters.zero_shot.segmenter import ZeroShotSegmenter

# Random weights have no meaningful ties, so two labels are scored again for a fixed share of
# the units instead. The shares give about as many float32 pairs as the real model needs.
TIED_UNITS = {"rf": 0.13, "ta": 0.18}


class Row(NamedTuple):
    labels: str
    device: str
    dtype: str
    units_per_second: float
    pipeline_units_per_second: float
    speedup: float
    share_of_ceiling: float
    """One plain pass over every pair, against the fastest matrix product in this dtype."""
    rescored_pairs: float
    """The share of pairs that were scored a second time, in float32."""


def rows(benchmark: str = "human-rf", units: int = 70, pipeline_units: int = 14) -> list[Row]:
    options = ZeroShotOptions(model_name=DEFAULT_MODEL, device="cpu")
    return _rows(options, random_units(benchmark, units), pipeline_units, _label)


def random_weight_rows(
    device: str = "cuda", units: int = 5000, pipeline_units: int = 100, **shape: Any
) -> list[Row]:
    """`shape` overrides fields of BartConfig, whose defaults are BART-large's."""
    sentences, shuffler = random_units("starter-rf", units), random.Random(0)
    # Shuffled words keep a sentence's length and make it new, so that none is a free duplicate.
    shuffled = (
        " ".join(shuffler.sample(words, len(words))) for words in cycle(map(str.split, sentences))
    )
    texts = list(dict.fromkeys(islice(shuffled, units)))
    with TemporaryDirectory() as folder:
        _save_random_bart(Path(folder), texts, shape)
        options = ZeroShotOptions(model_name=folder, device=device)
        return _rows(options, texts, pipeline_units, _label_with_fixed_ties)


def _rows(
    base: ZeroShotOptions,
    units: Sequence[str],
    pipeline_units: int,
    label: Callable[[ZeroShotSegmenter, Schema, Sequence[str]], object],
) -> list[Row]:
    # The pipeline takes one pair at a time, so an even spread of lengths stands for all units.
    stride = max(1, len(units) // pipeline_units)
    spread = sorted(units, key=len)[stride // 2 :: stride]
    classify = reference_pipeline(base)
    classify("Warm up.", list(RF.labels))
    # Both sides hand back their answers on the host, so a GPU has finished by then.
    peer = {
        schema: len(spread) / seconds(partial(classify, spread, list(schema.labels)))
        for schema in (RF, TA)
    }
    tokenizer, token_flops = classify.tokenizer, flops_per_token(classify.model)
    del classify

    def measure(dtype: str, schema: Schema) -> Row:
        options = base.model_copy(update={"dtype": dtype, "labels": schema.labels})
        segmenter = ZeroShotSegmenter(options, Context())
        device, cache = segmenter.scorer.checkpoint.device, segmenter.context.cache
        for precision in {dtype, "float32"}:
            segmenter.scorer.table(["Warm up."], segmenter.hypotheses, precision)
        earlier = cache.misses
        elapsed = seconds(partial(label, segmenter, schema, units))
        pairs = list(product(units, segmenter.hypotheses))
        flops = token_flops * sum(map(len, tokenizer(pairs)["input_ids"]))
        return Row(
            labels=schema.name,
            device=device,
            dtype=dtype,
            units_per_second=len(units) / elapsed,
            pipeline_units_per_second=peer[schema],
            speedup=len(units) / elapsed / peer[schema],
            share_of_ceiling=flops / elapsed / ceiling_flops(getattr(torch, dtype), device),
            rescored_pairs=(cache.misses - earlier) / len(pairs) - 1,
        )

    dtypes = dict.fromkeys([Checkpoint.resolve(base, Context()).dtype, "float32"])
    return [measure(dtype, schema) for dtype in dtypes for schema in (RF, TA)]


def _label(segmenter: ZeroShotSegmenter, _: Schema, units: Sequence[str]) -> None:
    segmenter.classify(units)


def _label_with_fixed_ties(
    segmenter: ZeroShotSegmenter, schema: Schema, units: Sequence[str]
) -> None:
    scorer, hypotheses = segmenter.scorer, segmenter.hypotheses
    scorer.table(units, hypotheses, scorer.checkpoint.dtype)
    if scorer.checkpoint.dtype != "float32":
        scorer.table(units[: int(TIED_UNITS[schema.name] * len(units))], hypotheses[:2], "float32")


def _save_random_bart(folder: Path, texts: Sequence[str], shape: dict[str, Any]) -> None:
    """With a token for each word or run of signs, which is close to BART's own count."""
    specials = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    words = Tokenizer(models.WordLevel(unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    words.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    trainer = trainers.WordLevelTrainer(special_tokens=[*specials.values()], show_progress=False)
    words.train_from_iterator(texts, trainer)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, model_max_length=1024, **specials)
    tokenizer.save_pretrained(folder)
    classes = dict(enumerate(["contradiction", "neutral", "entailment"]))
    config = BartConfig(id2label=classes, label2id={v: k for k, v in classes.items()}, **shape)
    with pretrained.quietly():
        BartForSequenceClassification(config).save_pretrained(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--gpu", action="store_true", help="random weights on CUDA, no download")
    table = random_weight_rows() if parser.parse_args().gpu else rows()
    print(tabulate(table, "keys", "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
