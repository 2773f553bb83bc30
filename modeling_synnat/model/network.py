"""The weights, and the passes through them that training and decoding share."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_synnat import SynNATConfig
from .folding import Folding
from .layers import DecoderLayer, Dropout, EncoderLayer, Positions
from .length import LengthPredictor
from .neighbours import NeighbourHead


class Source(NamedTuple):
    """An encoded batch. `mask` is `None` when no sentence is padded."""

    ids: Tensor  # (batch, src_len)
    mask: Tensor | None  # (batch, src_len)
    lengths: Tensor  # (batch,)
    states: Tensor  # (batch, src_len, d_model)
    keys_values: Tensor | None  # (batch, src_len, decoder_layers * 2 * d_model), unless the decoder is folded

    def repeat(self, times: int) -> "Source":
        """Each sentence `times` times in a row."""
        if times == 1:
            return self
        return Source._make(
            x if x is None else x[:, None].expand(-1, times, *x.shape[1:]).flatten(0, 1) for x in self
        )


class Slots(NamedTuple):
    """The places of the output. `mask` is `None` when no sentence is padded."""

    counts: Tensor  # (batch,)
    width: int
    mask: Tensor | None  # (batch, width)


class Glimpse(NamedTuple):
    """The part of the reference that glancing shows to the decoder."""

    labels: Tensor  # (batch, slots)
    revealed: Tensor  # (batch, slots)


class Vocabulary(nn.Embedding):
    """One matrix that embeds both languages and scores the output."""

    def __init__(self, size: int, d_model: int) -> None:
        super().__init__(size, d_model)
        self.bias = nn.Parameter(torch.zeros(size))

    @torch.no_grad()
    def resize(self, tokens: int, new_tokens: int, from_mean: bool) -> None:
        """Rows past the first `tokens`, which is to say the blank's, stay last."""
        fresh = self.weight.new_empty(max(0, new_tokens - tokens), self.embedding_dim).normal_()
        # Tokens that started out equal could never be told apart as inputs.
        fresh = fresh * self.weight.std() * (0.1 if from_mean else 1) + from_mean * self.weight[:tokens].mean(
            0
        )
        for name, new in (("weight", fresh), ("bias", self.bias[:tokens].mean().expand(len(fresh)))):
            old = getattr(self, name)
            resized = torch.cat([old[: min(tokens, new_tokens)], new, old[tokens:]])
            setattr(self, name, nn.Parameter(resized, old.requires_grad))
        self.num_embeddings = len(self.weight)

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
        self.encoder = nn.ModuleList(
            EncoderLayer(config, config.encoder_attention_heads, config.encoder_ffn_dim)
            for _ in range(config.encoder_layers)
        )
        folded, depth = config.folded_decoder, config.decoder_layers
        # All decoder layers' keys and values in one product, which glancing and NPD then reuse.
        self.source_keys_values = None if folded else nn.Linear(config.d_model, depth * 2 * config.d_model)
        self.decoder = nn.ModuleList(
            EncoderLayer(config, config.decoder_attention_heads, config.decoder_ffn_dim)
            if folded
            else DecoderLayer(config)
            for _ in range(depth)
        )
        self.folding = Folding(config) if folded else None
        self.length_predictor = None if config.ctc else LengthPredictor(config)
        self.neighbour_head = NeighbourHead(config) if config.neighbour_head else None

    def embed(self, ids: Tensor) -> Tensor:
        return self.vocabulary(ids) * self.embedding_scale

    def encode(self, input_ids: Tensor, mask: Tensor | None) -> Source:
        states = self.dropout(self.positions(self.embed(input_ids)))
        for layer in self.encoder:
            states = layer(states, mask)
        lengths = (torch.ones_like(input_ids) if mask is None else mask).sum(1)
        keys_values = None if self.source_keys_values is None else self.source_keys_values(states)
        return Source(input_ids, mask, lengths, states, keys_values)

    def slot_states(self, source: Source, slots: Slots, glimpse: Glimpse | None = None) -> Tensor:
        """Runs the decoder once, for all slots: (batch, slots, d_model)."""
        if self.folding is None:
            return self._run_over_slots(source, slots, glimpse)
        states = self.positions(source.states)
        if glimpse is not None:
            states = states + self.folding.fold(self.embed(glimpse.labels) * glimpse.revealed[:, :, None])
        states = self.dropout(states)
        for layer in self.decoder:
            states = layer(states, source.mask)
        return self.folding.unfold(states)

    def _run_over_slots(self, source: Source, slots: Slots, glimpse: Glimpse | None) -> Tensor:
        assert source.keys_values is not None
        states = spread_source(source, slots)
        if glimpse is not None:
            states = torch.where(glimpse.revealed[:, :, None], self.embed(glimpse.labels), states)
        states = self.dropout(self.positions(states))
        keys_values = source.keys_values.split(self.config.d_model, dim=2)
        for layer, key, value in zip(self.decoder, keys_values[::2], keys_values[1::2], strict=True):
            states = layer(states, slots.mask, key, value, source.mask)
        return states


def lay_out_slots(counts: Tensor, width: int, padded: bool = True) -> Slots:
    return Slots(
        counts, width, torch.arange(width, device=counts.device) < counts[:, None] if padded else None
    )


def ctc_slots(config: SynNATConfig, source: Source) -> Slots:
    """Each sentence's own length decides, never its batch's."""
    return lay_out_slots(
        config.slots_for(source.lengths), config.slots_for(source.ids.shape[1]), source.mask is not None
    )


def spread_source(source: Source, slots: Slots) -> Tensor:
    """Uniform copy: each slot starts from the encoder state at the same relative position."""
    slot = torch.arange(slots.width, device=slots.counts.device)
    lengths, counts = source.lengths[:, None], slots.counts[:, None]
    position = torch.minimum(((2 * slot + 1) * lengths).div(2 * counts, rounding_mode="trunc"), lengths - 1)
    batch, src_len, _ = source.states.shape
    first_row = torch.arange(batch, device=slot.device)[:, None] * src_len
    return functional.embedding(first_row + position, source.states.flatten(0, 1))
