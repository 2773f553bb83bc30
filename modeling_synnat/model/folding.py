"""The folded decoder's two ends. Between them it runs at the source's length: position i carries
slots r*i to r*i + r - 1, where r is the upsampling ratio."""

from torch import Tensor, nn

from .configuration_synnat import SynNATConfig


class Folding(nn.Module):
    def __init__(self, config: SynNATConfig) -> None:
        super().__init__()
        self.ratio = int(config.upsample_ratio)
        self.glimpse = nn.Linear(self.ratio * config.d_model, config.d_model, bias=False)
        self.split = nn.Linear(config.d_model, self.ratio * config.d_model)
        self.norm = nn.LayerNorm(config.d_model)

    def fold(self, revealed: Tensor) -> Tensor:
        """What glancing adds: (batch, slots, d_model) embeddings, zero where hidden -> (batch, src_len, d_model)"""
        return self.glimpse(revealed.unflatten(1, (-1, self.ratio)).flatten(2))

    def unfold(self, states: Tensor) -> Tensor:
        """(batch, src_len, d_model) -> (batch, slots, d_model)"""
        slots = states[:, :, None] + self.split(states).unflatten(2, (self.ratio, -1))
        return self.norm(slots.flatten(1, 2))
