"""Stand-ins that make single modules export as ONNX Runtime's fused operators. They cannot run in torch."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.onnx.ops import symbolic

# On x86 without VNNI, two products of 8-bit values are summed in 16 bits, which full-range weights overflow.
_WEIGHT_LIMIT = 63


class Int8Linear(nn.Module):
    """Weights scaled by row; inputs by one fixed scale, so that no sentence affects another."""

    weight: Tensor
    weight_scale: Tensor
    bias: Tensor
    input_scale: Tensor
    input_zero: Tensor

    def __init__(self, linear: nn.Linear, low: float, high: float) -> None:
        super().__init__()
        weight_scale = linear.weight.abs().amax(1).clamp(min=1e-8) / _WEIGHT_LIMIT
        input_scale = max(high - low, 1e-6) / 255
        self.register_buffer("weight", (linear.weight.T / weight_scale).round().to(torch.int8).contiguous())
        self.register_buffer("weight_scale", weight_scale)
        self.register_buffer("bias", linear.bias.detach())
        self.register_buffer("input_scale", torch.tensor(input_scale))
        self.register_buffer("input_zero", torch.tensor(round(-low / input_scale), dtype=torch.uint8))

    def forward(self, inputs: Tensor) -> Tensor:
        quantised = symbolic(
            "QuantizeLinear",
            [inputs, self.input_scale, self.input_zero],
            dtype=torch.uint8,
            shape=inputs.shape,
        )
        return symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            [quantised, self.weight, self.input_scale, self.weight_scale, self.input_zero, None, self.bias],
            dtype=torch.float32,
            shape=[*inputs.shape[:-1], len(self.bias)],
            version=1,
        )


class FusedAttention(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor | None) -> Tensor:
        inputs = [query, key, value] if key_mask is None else [query, key, value, None, key_mask.int()]
        return symbolic(
            "com.microsoft::MultiHeadAttention",
            inputs,
            {"num_heads": self.heads},
            dtype=torch.float32,
            shape=query.shape,
            version=1,
        )


class TabulatedProjection(nn.Module):
    """A `TokenProjection` worked out for the whole vocabulary."""

    table: Tensor

    def __init__(self, projection: nn.Linear, embeddings: Tensor) -> None:
        super().__init__()
        self.register_buffer("table", functional.linear(embeddings, projection.weight))

    def forward(self, tokens: Tensor, embeddings: Tensor) -> Tensor:
        return functional.embedding(tokens, self.table)
