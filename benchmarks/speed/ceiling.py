"""The machine's limit: how fast it multiplies matrices."""

import time
from collections.abc import Callable
from functools import cache, partial

import torch

from rtseg_segmenters.models.onednn import pack_linear_layers

_SIZES = {"cpu": (512, 1024, 2048), "cuda": (4096, 8192)}
_SECONDS_A_SIZE = 0.5


def seconds(work: Callable[[], object], device: str = "cpu") -> float:
    """The wall time of one call, including what it queued on the device."""
    wait = torch.get_device_module(device).synchronize
    wait()
    started = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - started


@cache
@torch.inference_mode()
def ceiling_flops(dtype: torch.dtype, device: str = "cpu") -> float:
    """Floating-point operations a second in the fastest square product, by the fastest kernel."""
    best = 0.0
    for size in _SIZES.get(device, _SIZES["cpu"]):
        layer = torch.nn.Linear(size, size, bias=False, dtype=dtype, device=device)
        pack_linear_layers(layer, {dtype})
        rows = torch.randn(size, size, dtype=dtype, device=device)
        for product in (partial(layer, rows), partial(torch.mm, rows, layer.weight.T)):
            times = [seconds(product, device)]
            while len(times) < 3 or sum(times) < _SECONDS_A_SIZE:
                times.append(seconds(product, device))
            best = max(best, 2 * size**3 / min(times))
    return best


def flops_per_token(model: torch.nn.Module) -> int:
    """The products with a dense model's weights. Attention counts as overhead."""
    layers = (layer for layer in model.modules() if isinstance(layer, torch.nn.Linear))
    return sum(2 * layer.in_features * layer.out_features for layer in layers)
