"""What a user would write without rtseg-bench, and the machine's ceiling for the same work."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import pysbd
import torch
from torch.utils.flop_counter import FlopCounterMode
from transformers import AutoModelForCausalLM, pipeline

from benchmarks.parity.zero_shot import reference_pipeline
from benchmarks.speed.ceiling import ceiling_flops, seconds
from benchmarks.speed.forced_decoding import DEFAULTS, plain_loop
from benchmarks.speed.inputs import workloads
from rtseg_bench import RF, Context, Runner, Trace
from rtseg_segmenters.models.causal.language_model import load
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.units import sentences

Work = Callable[[], object]


class Peer(NamedTuple):
    characters_per_second: float
    ceiling: float | None
    """Characters a second if the plain model's matrix products ran at the machine's best."""


def _units(count: int) -> list[str]:
    """Sentences of a usual split, spread evenly over their lengths."""
    texts = workloads()["a usual split"]
    units = sorted((text[a:b] for text in texts for a, b in sentences(text)), key=len)
    stride = len(units) // count
    return units[stride // 2 :: stride][:count]


def _pysbd() -> tuple[Work, int]:
    texts = workloads()["a usual split"]
    split = pysbd.Segmenter(char_span=True).segment
    return lambda: list(map(split, texts)), sum(map(len, texts))


def _token_loop() -> tuple[Work, int]:
    checkpoint = Checkpoint.resolve(DEFAULTS, Context())
    text = "".join(_units(8))
    tokens = load(checkpoint)[0].encode(Trace("", text), DEFAULTS.system_prompt, 512)
    return partial(plain_loop, checkpoint.load_model(AutoModelForCausalLM), tokens), len(text)


def _zero_shot_pipeline() -> tuple[Work, int]:
    classify, units = reference_pipeline(Runner("zeroshot-rf").options), _units(8)
    return partial(classify, units, list(RF.labels)), sum(map(len, units))


def _embedding_pipeline() -> tuple[Work, int]:
    model = Runner("semantic-shift").options.model_name
    embed, units = pipeline("feature-extraction", model, device="cpu"), _units(200)
    return partial(embed, units, return_tensors=True), sum(map(len, units))


PEERS = {
    "pysbd": _pysbd,
    "token loop": _token_loop,
    "zero-shot pipeline": _zero_shot_pipeline,
    "embedding pipeline": _embedding_pipeline,
}


@cache
def measure(name: str, dtype: str | None) -> Peer:
    """A peer's speed on a sample; it works a unit or token at a time, so size hardly matters."""
    work, characters = PEERS[name]()
    with FlopCounterMode(display=False) as counter:
        work()
    speed = characters / seconds(work)
    if dtype is None:
        return Peer(speed, None)
    return Peer(
        speed, characters * ceiling_flops(getattr(torch, dtype)) / counter.get_total_flops()
    )
