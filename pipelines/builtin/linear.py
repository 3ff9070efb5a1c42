"""Runs a model's linear layers, most of its work, on oneDNN.

PyTorch gives float32 products to MKL, which leaves AVX-512 unused on processors that are not Intel's.
"""

import os
from typing import Any

import torch

_X86 = {"AVX2", "AVX512"}

# Code is compiled for each length of input. Lengths hardly repeat, and keeping all of it takes 700 MB.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "16")


def use_onednn(layers: Any, *, gelu: bool) -> None:
    """`layers` are BERT's. Other kinds of processor keep the library's own choice."""
    if torch.backends.cpu.get_cpu_capability() not in _X86:
        return
    for layer in layers:
        if gelu:
            layer.intermediate = _Linear(layer.intermediate.dense, "gelu")
        for parent in list(layer.modules()):
            for name, child in parent.named_children():
                if isinstance(child, torch.nn.Linear):
                    setattr(parent, name, _Linear(child))


class _Linear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear, activation: str = "none") -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach())
        self.bias = linear.bias.detach().clone()
        self.activation = activation

    def forward(self, states: torch.Tensor) -> Any:
        # The last argument asks for the exact GELU, not the one by tanh.
        return torch.ops.mkldnn._linear_pointwise(states, self.weight, self.bias, self.activation, [], "none")
