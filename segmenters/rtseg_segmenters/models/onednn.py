"""Faster linear layers on the CPU. This file is part of cache keys.

torch sends float32 products to MKL, which runs at half speed on AMD processors, and lays out
bfloat16 weights anew in every call. Here oneDNN does both, on weights that are laid out once.
"""

from functools import partial

import torch
from torch import Tensor, nn


def pack_linear_layers(model: nn.Module, dtypes: set[torch.dtype]) -> None:
    """Prepare the model's linear layers for these dtypes; autocast then chooses among them."""
    if not torch.backends.mkldnn.is_available():
        return
    supported = {
        torch.float32: True,
        torch.bfloat16: torch.ops.mkldnn._is_mkldnn_bf16_supported(),
        torch.float16: torch.ops.mkldnn._is_mkldnn_fp16_supported(),
    }
    for layer in model.modules():
        if type(layer) is nn.Linear and layer.weight.is_cpu:
            packed = {dtype: _packed(layer, dtype) for dtype in dtypes if supported[dtype]}
            layer.forward = partial(_forward, layer.weight, layer.bias, packed)  # type: ignore[method-assign]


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
