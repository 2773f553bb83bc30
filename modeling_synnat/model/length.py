"""Target length prediction, for the variants without CTC."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_synnat import SynNATConfig
from .rules import MAX_OFFSET


class LengthPredictor(nn.Module):
    def __init__(self, config: SynNATConfig) -> None:
        super().__init__()
        self.config = config
        self.classifier = nn.Linear(config.d_model, 2 * MAX_OFFSET)

    def forward(self, states: Tensor, mask: Tensor | None, source_lengths: Tensor) -> Tensor:
        if mask is not None:
            states = states * mask[:, :, None]
        mean = states.sum(1, keepdim=True) / source_lengths[:, None, None]
        return self.classifier(mean)[:, 0].float()

    @staticmethod
    def loss(logits: Tensor, source_lengths: Tensor, target_lengths: Tensor) -> Tensor:
        """Cross-entropy of each sentence. An offset beyond the classes counts as the outermost one."""
        classes = (target_lengths - source_lengths + MAX_OFFSET).clamp(0, 2 * MAX_OFFSET - 1)
        return functional.cross_entropy(logits, classes, reduction="none")

    def best(self, logits: Tensor, source_lengths: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """Log-probabilities and values of the `count` likeliest lengths, each (batch, count)."""
        lengths = source_lengths[:, None] + torch.arange(-MAX_OFFSET, MAX_OFFSET, device=logits.device)
        possible = (lengths >= 1) & (lengths <= self.config.slots_for(source_lengths)[:, None])
        log_probs, classes = logits.log_softmax(1).masked_fill(~possible, -torch.inf).topk(count)
        return log_probs, lengths.masked_fill(~possible, 1).gather(1, classes)
