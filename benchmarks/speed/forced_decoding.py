"""Forced decoding against a plain token loop, one forward call and the machine's ceiling.

    python -m benchmarks.speed.forced_decoding          the default model, through the engines
    python -m benchmarks.speed.forced_decoding --share  only all segmenters against one, in CPU time
    python -m benchmarks.speed.forced_decoding --gpu    Qwen2.5-7B's shape; needs no download

The cache is off and loading is left out. Tokens a second count a trace's tokens, not its prompt's.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.spatial.distance import jensenshannon
from tabulate import tabulate
from transformers import AutoModelForCausalLM, DynamicCache, Qwen2Config

from benchmarks.speed.ceiling import ceiling_flops, flops_per_token, seconds
from rtseg_bench import Context, OutputCache, Runner, Trace, load_benchmark
from rtseg_segmenters.forced_decoding import options, plugin, segmenters
from rtseg_segmenters.models.causal.language_model import LanguageModel, load
from rtseg_segmenters.models.causal.tokens import Tokens
from rtseg_segmenters.models.checkpoint import Checkpoint

QWEN_7B = {
    "vocab_size": 152_064,
    "hidden_size": 3584,
    "intermediate_size": 18_944,
    "num_hidden_layers": 28,
    "num_attention_heads": 28,
    "num_key_value_heads": 4,
    "max_position_embeddings": 32_768,
}
SIGNALS = ("surprisal", "entropy", "shift")
LOOP_TOKENS = 100
DEFAULTS = options.SurprisalOptions()


class Row(NamedTuple):
    measure: str
    input: str
    value: float
    target: str = ""


@torch.inference_mode()
def plain_loop(model: Any, tokens: Tokens, top_k: int = 20) -> dict[str, np.ndarray]:
    """The context rule, a token at a time, on transformers' own cache: also the tests' reference.

    When the window is full, its oldest token is dropped and the others move up one position.
    """
    cache, inputs, prompt = DynamicCache(), list(tokens.prompt), len(tokens.prompt)
    found, previous = [], {}
    for token in tokens.trace:
        if cache.get_seq_length() == prompt + tokens.window:
            _slide(cache, prompt, model.model.rotary_emb.inv_freq)
        ids = torch.tensor([inputs], device=model.device)
        logits = model(ids, cache=cache, logits_to_keep=1).logits[0, -1]
        log_shares = logits.float().log_softmax(-1)
        top = log_shares.exp().topk(top_k)
        current = dict(zip(top.indices.tolist(), top.values.tolist(), strict=True))
        pair = [[each.get(id_, 0) for id_ in previous | current] for each in (previous, current)]
        entropy = -(log_shares.exp() * log_shares).sum().item()
        found.append((-log_shares[token].item(), entropy, jensenshannon(*pair) if previous else 0))
        inputs, previous = [token], current
    return dict(zip(SIGNALS, np.array(found).T, strict=True))


def _slide(cache: Any, prompt: int, frequencies: torch.Tensor) -> None:
    step_back = torch.exp(-1j * frequencies.double())
    for layer in cache.layers:
        turned = torch.complex(*layer.keys[:, :, prompt + 1 :].double().chunk(2, -1)) * step_back
        moved = torch.cat([turned.real, turned.imag], -1).to(layer.keys)
        layer.keys = torch.cat([layer.keys[:, :, :prompt], moved], 2)
        layer.values = torch.cat([layer.values[:, :, :prompt], layer.values[:, :, prompt + 1 :]], 2)


def rows() -> list[Row]:
    """The default model on the starter split's text."""
    checkpoint = Checkpoint.resolve(DEFAULTS, Context())
    encoder, _ = load(checkpoint)
    encode = partial(encoder.encode, system_prompt=DEFAULTS.system_prompt, max_kv_tokens=512)
    split = [gold.trace for gold in load_benchmark("starter-rf").traces]
    text = "\n\n".join(trace.text for trace in split * 20)
    ends = encode(Trace("all", text)).ends
    long, huge = (Trace("long", text[: ends[n - 1]], split[0].question) for n in (5000, 50_000))
    short = [Trace(str(n), text[n * 13 : n * 13 + 80]) for n in range(1000)]
    inputs = {
        "1 short trace": short[:1],
        "1,000 short traces": short,
        "starter split": split,
        "5,000-token trace": [long],
    }

    plain = checkpoint.load_model(AutoModelForCausalLM)
    loop, forward, ceiling = _baseline_speeds(plain, encode(long))
    _engine_seconds(split[:1])
    speeds = {
        name: sum(len(encode(trace).trace) for trace in traces)
        / min(_engine_seconds(traces) for _ in range(1 if traces is short else 3))
        for name, traces in inputs.items()
    }
    # A child of the fork server starts with no peak memory of ours.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        huge_seconds, peak_bytes = pool.submit(_seconds_and_peak_bytes, huge).result()
    speeds["50,000-token trace"] = 50_000 / huge_seconds

    growth = 10 * speeds["5,000-token trace"] / speeds["50,000-token trace"]
    return [
        *_speed_rows(speeds, loop, forward, ceiling, loop_target=40),
        *sharing_rows(),
        Row("time over that of 5,000 tokens", "50,000-token trace", growth, "<= 12"),
        Row("peak memory, GB", "50,000-token trace", peak_bytes / 1e9, "< 2"),
    ]


def sharing_rows() -> list[Row]:
    """All forced-decoding segmenters against the first alone, which finds the cache empty."""
    split = [gold.trace for gold in load_benchmark("starter-rf").traces]
    Runner("surprisal").predict([Trace("load", "Load the model.")])
    cache, started, totals = OutputCache(), time.process_time(), []
    for spec in plugin.rtseg_segmenters():
        Runner(spec.name, cache=cache).predict(split)
        totals.append(time.process_time() - started)
    ratio = totals[-1] / totals[0]
    return [
        Row("CPU seconds of one segmenter", "starter split", totals[0]),
        Row(f"all {len(totals)} segmenters over one", "starter split", ratio, "<= 1.25"),
    ]


def gpu_rows(
    device: str = "cuda", shape: dict[str, int] = QWEN_7B, longest: int = 32_000
) -> list[Row]:
    """Random weights and tokens, which take the same time as real ones."""
    torch.manual_seed(0)

    def random_model(dtype: torch.dtype, **changes: int) -> Any:
        with torch.device(device):
            config = Qwen2Config(**shape | changes)
            return AutoModelForCausalLM.from_config(config, dtype=dtype).eval()

    def random_tokens(length: int) -> Tokens:
        prompt, trace = (torch.randint(shape["vocab_size"], [n]).tolist() for n in (64, length))
        return Tokens(prompt, trace, np.arange(length) + 1, min(length, 512))

    sample, shallow = [random_tokens(700)], random_model(torch.float32, num_hidden_layers=2)
    [on_cpu] = LanguageModel(deepcopy(shallow).cpu()).signals(sample, 20)
    [on_device] = LanguageModel(shallow).signals(sample, 20)
    del shallow

    plain = random_model(torch.bfloat16)
    inputs = {
        "100 short traces": [random_tokens(30) for _ in range(100)],
        f"{longest // 16:,}-token trace": [random_tokens(longest // 16)],
        f"{longest // 4:,}-token trace": [long := random_tokens(longest // 4)],
        (last := f"{longest:,}-token trace"): [random_tokens(longest)],
    }
    loop, forward, ceiling = _baseline_speeds(plain, long)
    read = partial(LanguageModel(plain).signals, top_k=20)
    read([long])
    speeds = {
        name: sum(len(each.trace) for each in traces) / seconds(partial(read, traces), device)
        for name, traces in inputs.items()
    }
    found = list(_speed_rows(speeds, loop, forward, ceiling, loop_target=200))
    if device == "cuda":
        torch.cuda.reset_peak_memory_stats()
        read(inputs[last])
        extra = torch.cuda.max_memory_allocated() - plain.get_memory_footprint()
        found.append(Row("peak memory above the weights, GB", last, extra / 1e9, "<= 4"))
    for name in SIGNALS:
        # Rounding can swap the 20th token for the 21st, which moves a few shifts by a whole step.
        gap = np.percentile(abs(on_cpu[name] - on_device[name]), 95 if name == "shift" else 100)
        label = "95th percentile" if name == "shift" else "largest"
        found.append(
            Row(f"{name} against the CPU's, {label} gap", "2 float32 layers", gap, "< 0.001")
        )
    return found


@torch.inference_mode()
def _baseline_speeds(model: Any, long: Tokens) -> tuple[float, float, float]:
    """Tokens a second of the loop, the forward call and the ceiling.

    Both baselines get their easiest case: the loop's window is not yet full, and the call's logits
    are not reduced.
    """
    device = model.device.type
    opening = Tokens(long.prompt, long.trace[:LOOP_TOKENS], long.ends, long.window)
    loop = min(seconds(partial(plain_loop, model, opening), device) for _ in range(2))
    ids = torch.tensor([[*long.prompt, *long.trace]], device=model.device)
    call = partial(model, ids, use_cache=False)
    forward = min(seconds(call, device) for _ in range(1 if device == "cpu" else 3))
    ceiling = ceiling_flops(model.dtype, device) / flops_per_token(model)
    return len(opening.trace) / loop, len(long.trace) / forward, ceiling


def _speed_rows(
    speeds: dict[str, float], loop: float, forward: float, ceiling: float, loop_target: int
) -> Iterator[Row]:
    """`speeds` ends with the trace of the forward call, then the longest one."""
    long = list(speeds)[-2]
    yield Row("plain loop, tokens/s", f"{LOOP_TOKENS} tokens", loop)
    yield Row("one forward call, tokens/s", long, forward)
    yield Row("matrix-product ceiling, tokens/s", "", ceiling)
    for name, speed in speeds.items():
        yield Row("tokens/s", name, speed)
        yield Row("times the plain loop", name, speed / loop, f">= {loop_target}")
        yield Row("share of the ceiling", name, speed / ceiling, ">= 0.5")
    yield Row("times one forward call", long, speeds[long] / forward, ">= 2")


def _engine_seconds(traces: Sequence[Trace]) -> float:
    context = Context()
    segmenter = segmenters.Surprisal(DEFAULTS, context)
    context.loading_seconds = 0
    return seconds(partial(segmenter.segment, traces)) - context.loading_seconds


def _seconds_and_peak_bytes(trace: Trace) -> tuple[float, int]:
    elapsed = _engine_seconds([trace])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return elapsed, peak if sys.platform == "darwin" else peak * 1024


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--gpu", action="store_true", help="needs a CUDA card with 24 GB")
    parser.add_argument("--share", action="store_true", help="only the cost of sharing the pass")
    flags = parser.parse_args()
    if flags.gpu and not torch.cuda.is_available():
        parser.error("--gpu needs a CUDA device, and torch finds none")
    measure = gpu_rows if flags.gpu else sharing_rows if flags.share else rows
    print(tabulate(measure(), Row._fields, "github", floatfmt=".5g"))


if __name__ == "__main__":
    main()
