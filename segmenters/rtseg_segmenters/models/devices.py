"""Where a model runs and in which dtype, when the user leaves that open."""

import logging
import os
import shutil
from collections.abc import Callable
from typing import Any

import torch

from rtseg_bench import InputError

# The share of a GPU's memory that weights may take; activations and logits need the rest.
WEIGHT_SHARE = 0.7

log = logging.getLogger("rtseg_bench.models")


def device_type(device: str) -> str:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    available = accelerator.type if accelerator else "cpu"
    if device == "auto":
        return available
    kind = device.partition(":")[0]
    if kind not in ("cpu", available):
        raise InputError(f"device {device!r} is not available here; try {available!r}")
    return kind


def best_dtype(device: str, count_parameters: Callable[[], int]) -> str:
    """Emulated bfloat16 is far slower than float32, and float16 overflows in many models."""
    if device != "cuda":
        return "bfloat16" if device == "cpu" and _cpu_has_bfloat16() else "float32"
    if torch.cuda.is_bf16_supported(including_emulation=False):
        return "bfloat16"
    gpus = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    room = WEIGHT_SHARE * sum(gpu.total_memory for gpu in gpus)
    return "float32" if count_parameters() * torch.float32.itemsize <= room else "float16"


def automatic_map(device: str, count_bytes: Callable[[], int]) -> str:
    """One GPU if the weights fit it: transformers would split even a small model over all."""
    if device != "cuda" or torch.cuda.device_count() < 2:
        return "auto"
    free = [torch.cuda.mem_get_info(index)[0] for index in range(torch.cuda.device_count())]
    fits = count_bytes() <= WEIGHT_SHARE * max(free)
    return f"cuda:{free.index(max(free))}" if fits else "auto"


def input_device(model: Any) -> torch.device:
    # An offloaded model's weights are on no device; its hooks then move the inputs.
    return torch.device("cpu" if model.device.type == "meta" else model.device)


def log_placement(name: str, model: Any, dtype: str, asked: str) -> None:
    """`asked` is the user's `device` option."""
    used = (getattr(model, "hf_device_map", None) or {"": model.device}).values()
    places = sorted({f"GPU {place}" if isinstance(place, int) else str(place) for place in used})
    line = f"Running {name} on {' and '.join(places)} in {dtype}."
    if asked == "auto" and {"cpu", "disk"}.issuperset(places) and (why := _why_no_gpu()):
        log.warning("%s No GPU is used: %s.", line, why)
    else:
        log.info("%s", line)


def _why_no_gpu() -> str | None:
    """None on a machine that shows no sign of one."""
    if torch.cuda.is_available():
        return "too little of its memory is free"
    if not shutil.which("nvidia-smi"):
        return None
    if not torch.backends.cuda.is_built():
        return f"NVIDIA's driver is installed, but torch {torch.__version__} is built without CUDA"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides them all"
    return f"torch finds none; see if nvidia-smi shows a driver for CUDA {torch.version.cuda}"


def _cpu_has_bfloat16() -> bool:
    if not hasattr(torch.cpu, "get_capabilities"):  # As in torch 2.7.
        return torch.cpu._is_avx512_bf16_supported()
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))
