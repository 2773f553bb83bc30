"""A lexical shortlist: the CPU engine scores only common tokens and those that go with a sentence's own.

The list belongs to a sentence, not to its batch.
"""

from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load, save
from torch import Tensor, nn
from torch.nn import functional

from modeling_synnat.data.association import Sentences, partners
from modeling_synnat.model.auto import SynNATModel
from modeling_synnat.model.network import Vocabulary, best_columns


class Shortlist(NamedTuple):
    common: Tensor  # (common,) ids that every sentence may use
    table: Tensor  # (vocab, width) further ids for each source token, likeliest first

    def narrowed(self, width: int) -> "Shortlist":
        return Shortlist(self.common, self.table[:, :width].contiguous())


def learn_shortlist(sources: Sentences, targets: Sentences, size: int, common: int, width: int) -> Shortlist:
    """From pairs of ids below `size`. Each source token lists itself first, so that names can be copied."""
    counts = np.bincount(np.concatenate(targets), minlength=size)
    common_ids = np.argsort(-counts, kind="stable")[:common]
    is_common = np.isin(np.arange(size), common_ids)
    table = np.repeat(np.arange(size)[:, None], width, axis=1)
    for token, others, scores in partners(sources, targets, size):
        new = ~is_common[others] & (others != token)
        best = others[new][np.argsort(-scores[new], kind="stable")[: width - 1]]
        table[token, 1 : 1 + len(best)] = best
    return Shortlist(torch.from_numpy(common_ids), torch.from_numpy(table))


def _id_type(vocab_size: int) -> torch.dtype:
    return torch.int16 if vocab_size <= 2**15 else torch.int32


def set_shortlist(model: SynNATModel, shortlist: Shortlist | None) -> None:
    """Stores it with the model, as checked with the weights that it has now."""
    dtype = _id_type(model.config.vocab_size)
    content = shortlist and save({name: ids.to(dtype) for name, ids in shortlist._asdict().items()})
    model.companions.put_shortlist(content or None, model.network)


def get_shortlist(model: SynNATModel) -> Shortlist | None:
    """`None` if there is none, or if the weights have changed since."""
    content = model.companions.get_shortlist(model.network)
    return Shortlist(**{name: ids.long() for name, ids in load(content).items()}) if content else None


class Table(nn.Embedding):
    def products(self, states: Tensor, ids: Tensor) -> Tensor:
        """Of each sentence's states with its own rows: (batch, slots, d_model) and (batch, n) -> (batch, slots, n)"""
        return states @ self(ids).mT


class SearchedVocabulary(nn.Module):
    """Stands in for a `Vocabulary`, with its output layer as an `nn.Linear` that can be quantised."""

    common: Tensor
    table: Tensor | None
    own_bias: Tensor

    def __init__(self, vocabulary: Vocabulary, shortlist: Shortlist | None, vocab_size: int) -> None:
        super().__init__()
        self.weight = vocabulary.weight
        self.embeddings = Table.from_pretrained(self.weight)
        every_id = torch.arange(len(self.weight), device=self.weight.device)
        # Ids past the tokenizer's, which is to say the blank, are always searched.
        common = (
            every_id
            if shortlist is None
            else torch.cat([shortlist.common.to(every_id), every_id[vocab_size:]])
        )
        self.register_buffer("common", common)
        self.register_buffer(
            "table", None if shortlist is None else shortlist.table.to(every_id.device, _id_type(vocab_size))
        )
        self.register_buffer("own_bias", vocabulary.bias.detach().index_fill(0, common, -torch.inf))
        self.output = nn.Linear(self.weight.shape[1], len(common), device="meta")
        self.output.weight, self.output.bias = (
            nn.Parameter(self.weight[common]),
            nn.Parameter(vocabulary.bias[common]),
        )

    def forward(self, ids: Tensor) -> Tensor:
        return self.embeddings(ids)

    def best(self, states: Tensor, source_ids: Tensor, count: int, normalise: bool) -> tuple[Tensor, Tensor]:
        if self.table is None:
            return best_columns(self.output(states), count, normalise)
        own = functional.embedding(source_ids, self.table).flatten(1).long()  # (batch, src_len * width)
        batch = own.shape[0]
        # A token listed twice would take two of the best places: only the copy that wins the scatter counts.
        place = torch.arange(own.shape[1], device=own.device, dtype=torch.int32).expand(batch, -1)
        winner = place.new_zeros(batch, self.weight.shape[0]).scatter(1, own, place).gather(1, own)
        bias = torch.where(winner == place, self.own_bias.expand(batch, -1).gather(1, own), -torch.inf)
        own_logits = self.embeddings.products(states, own) + bias[:, None]
        scores, columns = best_columns(torch.cat([self.output(states), own_logits], dim=2), count, normalise)
        ids = torch.cat([self.common.expand(batch, -1), own], dim=1)
        return scores, ids.gather(1, columns.flatten(1)).view_as(columns)
