"""Post-norm Transformer layers, laid out as Marian's so that a teacher's encoder can be copied in.

A mask is true on real tokens; `None` means that there is no padding.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import GradientCheckpointingLayer
from transformers.activations import ACT2FN

from .configuration_synnat import SynNATConfig


class Positions(nn.Module):
    """Marian's sinusoids: sines in the first half of a vector, cosines in the second."""

    table: Tensor

    def __init__(self, count: int, d_model: int) -> None:
        super().__init__()
        self.register_buffer("table", torch.empty(count, d_model), persistent=False)

    def fill(self) -> None:
        count, d_model = self.table.shape
        rates = 10000 ** (-torch.arange(0, d_model, 2, dtype=torch.float64) / d_model)
        angles = torch.arange(count, dtype=torch.float64)[:, None] * rates
        self.table.copy_(torch.cat([angles.sin(), angles.cos()], dim=1))

    def forward(self, states: Tensor) -> Tensor:
        return states + self.table[: states.shape[1]]


class Dropout(nn.Dropout):
    """On a CPU, drawing the mask costs a tenth of a training step; here each draw serves four elements."""

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.p and states.is_cpu):
            return super().forward(states)
        draws = torch.empty(-(-states.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.int16)[: states.numel()].view_as(states) >= int(self.p * 2**16) - 2**15
        return states * kept.to(states.dtype).div_(1 - self.p)


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, dropout: float) -> Tensor:
    """Scaled dot-product attention over (batch, heads, length, head_dim). `mask` is true where it may look."""
    if not (query.is_cpu and query.dtype == torch.bfloat16):
        return functional.scaled_dot_product_attention(query, key, value, mask, dropout)
    # On sentences, the fused kernel takes five times as long. Keys come first, as short rows vectorise badly.
    scores = (key @ query.mT).float() * query.shape[3] ** -0.5
    if mask is not None:
        scores = scores + torch.where(mask.mT, 0.0, -torch.inf)
    return functional.dropout(scores.softmax(2), dropout).to(value.dtype).mT @ value


class DotProductAttention(nn.Module):
    def __init__(self, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.dropout = dropout

    def split_heads(self, states: Tensor) -> Tensor:
        """(batch, length, d_model) -> (batch, heads, length, d_model / heads)"""
        return states.unflatten(2, (self.heads, -1)).transpose(1, 2)

    def forward(self, query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor | None) -> Tensor:
        query, key, value = map(self.split_heads, (query, key, value))
        mask = None if key_mask is None else key_mask[:, None, None]
        mixed = attend(query, key, value, mask, self.dropout if self.training else 0.0)
        return mixed.transpose(1, 2).flatten(2)


class Residual(nn.Module):
    """Projects a sub-layer's result, adds it to the sub-layer's input and normalises."""

    def __init__(self, config: SynNATConfig, inner_dim: int) -> None:
        super().__init__()
        self.projection = nn.Linear(inner_dim, config.d_model)
        self.dropout = Dropout(config.dropout)
        self.norm = nn.LayerNorm(config.d_model)

    def forward(self, states: Tensor, result: Tensor) -> Tensor:
        update = self.dropout(self.projection(result))
        # Under CPU autocast the states then stay in bfloat16, which spares two casts a sub-layer.
        return self.norm((states.to(update.dtype) if states.is_cpu else states) + update)


class SelfAttention(nn.Module):
    def __init__(self, config: SynNATConfig, heads: int) -> None:
        super().__init__()
        self.query_key_value = nn.Linear(config.d_model, 3 * config.d_model)
        self.attention = DotProductAttention(heads, config.attention_dropout)
        self.residual = Residual(config, config.d_model)

    def mix(self, states: Tensor, mask: Tensor | None) -> Tensor:
        return self.attention(*self.query_key_value(states).chunk(3, dim=2), mask)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        return self.residual(states, self.mix(states, mask))


class SourceAttention(nn.Module):
    def __init__(self, config: SynNATConfig) -> None:
        super().__init__()
        self.query = nn.Linear(config.d_model, config.d_model)
        self.attention = DotProductAttention(config.decoder_attention_heads, config.attention_dropout)
        self.residual = Residual(config, config.d_model)

    def forward(self, states: Tensor, key: Tensor, value: Tensor, source_mask: Tensor | None) -> Tensor:
        return self.residual(states, self.attention(self.query(states), key, value, source_mask))


class FeedForward(nn.Module):
    def __init__(self, config: SynNATConfig, ffn_dim: int) -> None:
        super().__init__()
        self.expand = nn.Linear(config.d_model, ffn_dim)
        self.activation = ACT2FN[config.activation_function]
        self.dropout = Dropout(config.activation_dropout)
        self.residual = Residual(config, ffn_dim)

    def forward(self, states: Tensor) -> Tensor:
        return self.residual(states, self.dropout(self.activation(self.expand(states))))


class EncoderLayer(GradientCheckpointingLayer):
    """Also the layer of the folded decoder."""

    def __init__(self, config: SynNATConfig, heads: int, ffn_dim: int) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config, heads)
        self.feed_forward = FeedForward(config, ffn_dim)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        return self.feed_forward(self.self_attention(states, mask))


class DecoderLayer(GradientCheckpointingLayer):
    def __init__(self, config: SynNATConfig) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config, config.decoder_attention_heads)
        self.source_attention = SourceAttention(config)
        self.feed_forward = FeedForward(config, config.decoder_ffn_dim)

    def forward(
        self, states: Tensor, mask: Tensor | None, key: Tensor, value: Tensor, source_mask: Tensor | None
    ) -> Tensor:
        states = self.self_attention(states, mask)
        return self.feed_forward(self.source_attention(states, key, value, source_mask))
