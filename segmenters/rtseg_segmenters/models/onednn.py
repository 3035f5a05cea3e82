"""Faster linear layers on the CPU.

torch sends float32 products to MKL, which runs at half speed on AMD processors, and lays out
bfloat16 weights anew in every call. Here oneDNN does both, on weights that are laid out once.
"""

from contextlib import ExitStack
from functools import partial
from typing import TypeGuard

import torch
from torch import Tensor, nn


def pack_linear_layers(model: nn.Module, dtypes: set[torch.dtype]) -> ExitStack:
    """Prepare the model's linear layers for these dtypes; autocast then chooses among them.

    Closing the returned stack undoes it.
    """
    layers = [layer for layer in model.modules() if _is_plain_linear(layer)]
    if not layers or not torch.backends.mkldnn.is_available():
        return ExitStack()
    supported = {
        torch.float32: True,
        torch.bfloat16: torch.ops.mkldnn._is_mkldnn_bf16_supported(),
        torch.float16: torch.ops.mkldnn._is_mkldnn_fp16_supported(),
    }
    with ExitStack() as undo:
        for layer in layers:
            packed = {dtype: _packed(layer, dtype) for dtype in dtypes if supported[dtype]}
            layer.forward = partial(_forward, layer.weight, layer.bias, packed)  # type: ignore[method-assign]
            undo.callback(delattr, layer, "forward")
        return undo.pop_all()


def _is_plain_linear(layer: nn.Module) -> TypeGuard[nn.Linear]:
    """Offloading and quantisation replace a layer's class, its `forward` or its weight's class."""
    return (
        type(layer) is nn.Linear
        and "forward" not in vars(layer)
        and type(layer.weight) is nn.Parameter
        and layer.weight.is_cpu
    )


@torch.no_grad()
def _packed(layer: nn.Linear, dtype: torch.dtype) -> tuple[Tensor, Tensor | None]:
    weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.to(dtype))
    return weight, None if layer.bias is None else layer.bias.to(dtype)


def _forward(
    weight: Tensor,
    bias: Tensor | None,
    packed: dict[torch.dtype, tuple[Tensor, Tensor | None]],
    inputs: Tensor,
) -> Tensor:
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else inputs.dtype
    if dtype not in packed:
        return nn.functional.linear(inputs, weight, bias)
    outputs: Tensor = torch.ops.mkldnn._linear_pointwise(
        inputs.to(dtype), *packed[dtype], "none", [], ""
    )
    return outputs
