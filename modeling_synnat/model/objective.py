"""The training pass: glance, decode, and take each loss term."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers.utils import ModelOutput

from .batch_vocabulary import BatchVocabulary
from .glancing import choose_revealed
from .network import Glimpse, Network, Source
from .softmax import picked_log_softmax
from .targets import IGNORED_LABEL, CtcTargets, LengthTargets, Targets


@dataclass
class SynNATOutput(ModelOutput):
    """`loss` is the sum of the other losses, each weighted and divided by the number of target tokens."""

    loss: Tensor | None = None
    logits: Tensor | None = None  # (batch, slots, vocab), before the neighbour head
    token_loss: Tensor | None = None
    length_loss: Tensor | None = None
    neighbour_loss: Tensor | None = None
    skipped_pairs: Tensor | None = None  # Targets that do not fit their slots; nothing is learnt from them.
    bigram_loss: Tensor | None = None
    encoder_hidden_states: tuple[Tensor, ...] | None = None
    decoder_hidden_states: tuple[Tensor, ...] | None = None
    encoder_attentions: tuple[Tensor, ...] | None = None
    decoder_attentions: tuple[Tensor, ...] | None = None
    cross_attentions: tuple[Tensor, ...] | None = None


def compute_losses(
    network: Network,
    source: Source,
    labels: Tensor,
    glance_ratio: float,
    bigram_share: float,
    token_count: Tensor | int | None,
    batch_vocabulary: BatchVocabulary | None,
) -> SynNATOutput:
    """`bigram_share` of the loss matches bigrams, which needs CTC; the likelihood terms share the rest."""
    vocabulary, head = network.vocabulary, network.neighbour_head
    scored = batch_vocabulary or BatchVocabulary.whole(len(vocabulary.weight), labels.device)
    targets = (CtcTargets if network.config.ctc else LengthTargets)(network, source, labels, scored)
    counted = targets.counted

    if glance_ratio > 0:
        glimpse = _glance(network, source, targets, scored, glance_ratio)
        counted = counted & ~glimpse.revealed
    else:
        glimpse = None
    states = network.slot_states(source, targets.slots, glimpse)
    logits = scored.logits(states, vocabulary.weight, vocabulary.bias)

    picks = targets.columns
    if head is not None:
        best = logits.detach().topk(min(head.candidates, len(scored.ids))).indices
        picks = torch.cat([picks, best], dim=2)
    log_probs, mean_log_prob = picked_log_softmax(logits, picks)
    wanted = log_probs[:, :, : targets.columns.shape[2]]

    terms = targets.losses(wanted, mean_log_prob, counted)
    if head is not None:
        reference = targets.align(logits.detach()) if glimpse is None else glimpse.labels
        scores = log_probs[:, :, wanted.shape[2] :]
        terms["neighbour_loss"] = head.loss(
            states, scores, scored.ids[best], reference, counted, vocabulary.weight
        )
    if bigram_share:
        assert isinstance(targets, CtcTargets)
        terms = {name: (1 - bigram_share) * term for name, term in terms.items()}
        terms["bigram_loss"] = bigram_share * targets.bigram_loss(wanted)

    tokens = (labels != IGNORED_LABEL).sum()
    if lost := int(tokens - targets.lengths.sum()):
        warnings.warn(
            "A target is too long for its source's slots, so nothing is learnt from it and its tokens count as "
            "blind guesses. Leave such pairs out, or raise upsample_ratio.",
            stacklevel=1,
        )
        terms["token_loss"] = terms["token_loss"] + lost * math.log(len(vocabulary.weight))
    divisor = tokens.clamp(min=1) if token_count is None else token_count
    means: dict[str, Any] = {name: term / divisor for name, term in terms.items()}
    loss = torch.stack(list(means.values())).sum(0)
    return SynNATOutput(
        loss=loss, logits=None if batch_vocabulary else logits, skipped_pairs=(~targets.fits).sum(), **means
    )


@torch.no_grad()
def _glance(
    network: Network, source: Source, targets: Targets, scored: BatchVocabulary, ratio: float
) -> Glimpse:
    device, vocabulary = source.ids.device, network.vocabulary
    # Drawn first, so that the forked generator gives both passes the same dropout.
    draw = torch.rand(targets.counted.shape, device=device)
    with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
        logits = scored.logits(network.slot_states(source, targets.slots), vocabulary.weight, vocabulary.bias)
    # Autocast has cached copies of the weights that were made without gradients.
    torch.clear_autocast_cache()
    reference, guess = targets.align(logits), scored.ids[logits.max(2).indices]
    return Glimpse(reference, choose_revealed(guess, reference, targets.counted, ratio, draw))
