"""Sampled softmax (Jean et al. 2015): an update scores its own target tokens and a few random ones."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional


class BatchVocabulary(NamedTuple):
    """The tokens that an output layer scores. Their place in `ids` is their column in the logits."""

    ids: Tensor  # (columns,), ascending
    corrections: Tensor  # (columns,): minus the log of each token's chance of being among them

    @classmethod
    def whole(cls, size: int, device: torch.device) -> "BatchVocabulary":
        return cls(torch.arange(size, device=device), torch.zeros(size, device=device))

    def logits(self, states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        if len(self.ids) < len(weight):
            weight, bias = weight.index_select(0, self.ids), bias.index_select(0, self.ids) + self.corrections
        return functional.linear(states, weight, bias)

    def columns(self, tokens: Tensor) -> Tensor:
        """The column of each of `tokens`, which must all be in `ids`."""
        return torch.searchsorted(self.ids, tokens.contiguous())
