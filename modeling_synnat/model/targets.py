"""A batch's labels laid over the decoder's slots: by CTC's alignments, or one token a slot."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor

from .batch_vocabulary import BatchVocabulary
from .bigrams import bigram_loss
from .ctc import column_ids, negative_log_likelihood, slots_needed, viterbi
from .network import Network, Slots, Source, ctc_slots, lay_out_slots

IGNORED_LABEL = -100


class Targets(ABC):
    """A target that does not fit its slots is emptied. Losses are sums over the batch."""

    slots: Slots
    columns: Tensor  # (batch, slots, picks): the logits that the loss needs in each slot

    def __init__(self, network: Network, source: Source, labels: Tensor, needed: Tensor) -> None:
        self.network, self.config, self.source = network, network.config, source
        self.fits = needed <= self.config.slots_for(source.lengths)
        most = self.config.slots_for(source.ids.shape[1])
        self.mask = ((labels != IGNORED_LABEL) & self.fits[:, None])[:, :most]
        self.ids = labels[:, :most].masked_fill(~self.mask, self.config.pad_token_id)
        self.lengths = self.mask.sum(1)

    @property
    def slot_mask(self) -> Tensor:
        return torch.arange(self.slots.width, device=self.ids.device) < self.slots.counts[:, None]

    @property
    def counted(self) -> Tensor:
        """True on the slots that have something to learn."""
        return self.slot_mask & (self.lengths > 0)[:, None]

    @abstractmethod
    def align(self, logits: Tensor) -> Tensor:
        """The token that belongs in each slot."""

    @abstractmethod
    def losses(self, log_probs: Tensor, mean_log_prob: Tensor, hidden: Tensor) -> dict[str, Tensor]:
        """From the log-probabilities at `columns`. `hidden` is true on counted slots that were not revealed."""


class CtcTargets(Targets):
    def __init__(self, network: Network, source: Source, labels: Tensor, scored: BatchVocabulary) -> None:
        super().__init__(network, source, labels, slots_needed(labels, labels != IGNORED_LABEL))
        self.slots = ctc_slots(self.config, source)
        columns = scored.columns(column_ids(self.ids, self.config.blank_id))
        self.columns = columns[:, None].expand(-1, self.slots.width, -1)

    def align(self, logits: Tensor) -> Tensor:
        scores = logits.gather(2, self.columns).float()
        return viterbi(scores, self.slot_mask, self.ids, self.lengths, self.config.blank_id)

    def losses(self, log_probs: Tensor, mean_log_prob: Tensor, hidden: Tensor) -> dict[str, Tensor]:
        sentence_losses = negative_log_likelihood(log_probs, self.slots.counts, self.ids, self.lengths)
        return {"token_loss": (sentence_losses * self.fits).sum()}

    def bigram_loss(self, log_probs: Tensor) -> Tensor:
        return (bigram_loss(log_probs, self.slot_mask, self.ids, self.mask) * self.lengths).sum()


class LengthTargets(Targets):
    def __init__(self, network: Network, source: Source, labels: Tensor, scored: BatchVocabulary) -> None:
        super().__init__(network, source, labels, (labels != IGNORED_LABEL).sum(1))
        self.slots = lay_out_slots(self.lengths.clamp(min=1), self.ids.shape[1])
        self.columns = scored.columns(self.ids)[:, :, None]

    def align(self, logits: Tensor) -> Tensor:
        return self.ids

    def losses(self, log_probs: Tensor, mean_log_prob: Tensor, hidden: Tensor) -> dict[str, Tensor]:
        predictor, source = self.network.length_predictor, self.source
        assert predictor is not None
        smoothed = -log_probs.lerp(mean_log_prob, self.config.label_smoothing)[:, :, 0]
        length_logits = predictor(source.states, source.mask, source.lengths)
        sentence_losses = predictor.loss(length_logits, source.lengths, self.lengths)
        return {
            "token_loss": (smoothed * hidden).sum(),
            # Weighted by tokens like the other terms, so that the sum is the same however a batch is split.
            "length_loss": self.config.length_loss_weight * (sentence_losses * self.lengths).sum(),
        }
