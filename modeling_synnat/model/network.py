"""The weights, and the passes through them that training and decoding share."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_synnat import SynNATConfig
from .layers import DecoderLayer, Dropout, EncoderLayer, Positions
from .length import LengthPredictor
from .neighbours import NeighbourHead


class Source(NamedTuple):
    """An encoded batch. `mask` is `None` when no sentence is padded."""

    ids: Tensor  # (batch, src_len)
    mask: Tensor | None  # (batch, src_len)
    lengths: Tensor  # (batch,)
    states: Tensor  # (batch, src_len, d_model)
    keys_values: Tensor  # (batch, src_len, decoder_layers * 2 * d_model)

    def repeat(self, times: int) -> "Source":
        """Each sentence `times` times in a row."""
        if times == 1:
            return self
        return Source._make(
            x if x is None else x[:, None].expand(-1, times, *x.shape[1:]).flatten(0, 1) for x in self
        )


class Vocabulary(nn.Embedding):
    """One matrix that embeds both languages and scores the output."""

    def __init__(self, size: int, d_model: int) -> None:
        super().__init__(size, d_model)
        self.bias = nn.Parameter(torch.zeros(size))

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.weight, self.bias)

    def best(self, states: Tensor, source_ids: Tensor, count: int, normalise: bool) -> tuple[Tensor, Tensor]:
        """Scores and ids of each slot's `count` best tokens. Engines may search a shortlist for `source_ids`."""
        return best_columns(self.logits(states), count, normalise)


def best_columns(logits: Tensor, count: int, normalise: bool) -> tuple[Tensor, Tensor]:
    if normalise:
        logits = logits.log_softmax(-1, dtype=torch.float32)
    return logits.topk(count) if count > 1 else logits.max(-1, keepdim=True)


class Network(nn.Module):
    def __init__(self, config: SynNATConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding_scale = config.d_model**0.5 if config.scale_embedding else 1.0
        self.vocabulary = Vocabulary(config.vocab_size + config.ctc, config.d_model)
        self.positions = Positions(config.slots_for(config.max_position_embeddings), config.d_model)
        self.dropout = Dropout(config.dropout)
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        # All decoder layers' keys and values in one product, which glancing and NPD then reuse.
        self.source_keys_values = nn.Linear(config.d_model, config.decoder_layers * 2 * config.d_model)
        self.decoder = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))
        self.length_predictor = None if config.ctc else LengthPredictor(config)
        self.neighbour_head = NeighbourHead(config) if config.neighbour_head else None

    def embed(self, ids: Tensor) -> Tensor:
        return self.vocabulary(ids) * self.embedding_scale

    def encode(self, input_ids: Tensor, mask: Tensor | None) -> Source:
        states = self.dropout(self.positions(self.embed(input_ids)))
        for layer in self.encoder:
            states = layer(states, mask)
        lengths = (torch.ones_like(input_ids) if mask is None else mask).sum(1)
        return Source(input_ids, mask, lengths, states, self.source_keys_values(states))

    def decode(self, source: Source, inputs: Tensor, mask: Tensor | None) -> Tensor:
        """Runs the decoder once over all slots: (batch, slots, d_model) in and out."""
        states = self.dropout(self.positions(inputs))
        keys_values = source.keys_values.split(self.config.d_model, dim=2)
        for layer, key, value in zip(self.decoder, keys_values[::2], keys_values[1::2], strict=True):
            states = layer(states, mask, key, value, source.mask)
        return states


def spread_source(source: Source, slot_counts: Tensor, slots: int) -> tuple[Tensor, Tensor]:
    """Uniform copy: each slot starts from the encoder state at the same relative position.

    Returns the decoder's inputs, (batch, slots, d_model), and their mask.
    """
    slot = torch.arange(slots, device=slot_counts.device)
    lengths, counts = source.lengths[:, None], slot_counts[:, None]
    position = torch.minimum(((2 * slot + 1) * lengths).div(2 * counts, rounding_mode="trunc"), lengths - 1)
    batch, src_len, _ = source.states.shape
    first_row = torch.arange(batch, device=slot.device)[:, None] * src_len
    return functional.embedding(first_row + position, source.states.flatten(0, 1)), slot < counts
