"""Stand-ins that make single modules export as ONNX Runtime's fused operators. They cannot run in torch."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.onnx.ops import symbolic

from modeling_synnat.model.layers import SelfAttention

# On x86 without VNNI, two products of 8-bit values are summed in 16 bits, which full-range weights overflow.
_WEIGHT_LIMIT = 63


def _contributed(name: str, inputs: Sequence[Tensor | None], shape: list[int], **attributes: int) -> Tensor:
    return symbolic(
        f"com.microsoft::{name}", inputs, dict(attributes), dtype=torch.float32, shape=shape, version=1
    )


def _quantised_rows(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scales = matrix.abs().amax(1).clamp(min=1e-8) / _WEIGHT_LIMIT
    return (matrix / scales[:, None]).round().to(torch.int8), scales


class Quantiser(nn.Module):
    """Inputs get one fixed scale, so that no sentence affects another."""

    scale: Tensor
    zero: Tensor

    def __init__(self, low: float, high: float) -> None:
        super().__init__()
        # Rounded up to a coarse grid, or each machine's rounding errors would give it a slightly other graph.
        scale = 2 ** (math.ceil(16 * math.log2(max(high - low, 1e-6) / 255)) / 16)
        self.register_buffer("scale", torch.tensor(scale))
        self.register_buffer("zero", torch.tensor(round(-low / scale), dtype=torch.uint8))

    def forward(self, inputs: Tensor) -> Tensor:
        return symbolic(
            "QuantizeLinear", [inputs, self.scale, self.zero], dtype=torch.uint8, shape=inputs.shape
        )

    def multiply(self, inputs: Tensor, columns: Tensor, scales: Tensor, bias: Tensor | None = None) -> Tensor:
        operands = [self(inputs), columns, self.scale, scales, self.zero, None, bias]
        return _contributed("MatMulIntegerToFloat", operands, [*inputs.shape[:-1], columns.shape[-1]])


class Int8Linear(nn.Module):
    weight: Tensor
    scales: Tensor
    bias: Tensor

    def __init__(self, linear: nn.Linear, quantiser: Quantiser) -> None:
        super().__init__()
        rows, scales = _quantised_rows(linear.weight)
        self.register_buffer("weight", rows.T.contiguous())
        self.register_buffer("scales", scales)
        self.register_buffer("bias", linear.bias.detach())
        self.quantiser = quantiser

    def forward(self, inputs: Tensor) -> Tensor:
        return self.quantiser.multiply(inputs, self.weight, self.scales, self.bias)


class Int8Table(nn.Module):
    """Stands in for a `Table`. Gathering rows is bound by memory, and these are a quarter the size."""

    rows: Tensor
    scales: Tensor

    def __init__(self, matrix: Tensor, quantiser: Quantiser | None = None) -> None:
        super().__init__()
        rows, scales = _quantised_rows(matrix)
        self.register_buffer("rows", rows)
        self.register_buffer("scales", scales[:, None])
        self.quantiser = quantiser

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.rows).float() * functional.embedding(ids, self.scales)

    def products(self, states: Tensor, ids: Tensor) -> Tensor:
        assert self.quantiser is not None
        scales = functional.embedding(ids[:, None], self.scales)[..., 0]
        return self.quantiser.multiply(states, functional.embedding(ids, self.rows).mT, scales)


class Int8SelfAttention(SelfAttention):
    """Projects and attends in one operator, which spares splitting and transposing its heads."""

    query_key_value: Int8Linear  # type: ignore[assignment]

    def __init__(self, original: SelfAttention) -> None:
        nn.Module.__init__(self)
        self._modules.update(original._modules)

    def mix(self, states: Tensor, mask: Tensor | None) -> Tensor:
        linear = self.query_key_value
        operands = [
            linear.quantiser(states),
            linear.weight,
            linear.bias,
            linear.quantiser.scale,
            linear.scales,
        ]
        keys = None if mask is None else mask.int()
        return _contributed(
            "QAttention",
            [*operands, keys, linear.quantiser.zero],
            [*states.shape],
            num_heads=self.attention.heads,
        )


class FusedAttention(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor | None) -> Tensor:
        inputs = [query, key, value] if key_mask is None else [query, key, value, None, key_mask.int()]
        return _contributed("MultiHeadAttention", inputs, [*query.shape], num_heads=self.heads)
