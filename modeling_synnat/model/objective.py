"""The training pass: glance, decode, and take each loss term."""

from dataclasses import dataclass

import torch
from torch import Tensor
from transformers.utils import ModelOutput

from .bigrams import bigram_loss
from .ctc import column_ids, negative_log_likelihood, slots_needed, viterbi
from .glancing import choose_revealed
from .network import Network, Source, spread_source
from .softmax import picked_log_softmax

IGNORED_LABEL = -100


@dataclass
class SynNATOutput(ModelOutput):
    """`loss` is the sum of the other losses, each weighted and divided by the number of target tokens."""

    loss: Tensor | None = None
    logits: Tensor | None = None  # (batch, slots, vocab), before the neighbour head
    token_loss: Tensor | None = None
    length_loss: Tensor | None = None
    neighbour_loss: Tensor | None = None
    skipped_pairs: Tensor | None = None  # Targets that do not fit their slots; they add no loss.
    bigram_loss: Tensor | None = None


def compute_losses(
    network: Network,
    source: Source,
    labels: Tensor,
    glance_ratio: float,
    bigram_share: float,
    token_count: Tensor | int | None,
) -> SynNATOutput:
    """`bigram_share` of the loss matches bigrams, which needs CTC; the likelihood terms share the rest."""
    config = network.config
    target_mask = labels != IGNORED_LABEL
    needed = slots_needed(labels, target_mask) if config.ctc else target_mask.sum(1)
    fits = needed <= config.slots_for(source.lengths)
    slots = config.slots_for(source.ids.shape[1])
    target_mask = (target_mask & fits[:, None])[:, :slots]
    targets = labels[:, :slots].masked_fill(~target_mask, config.pad_token_id)
    target_lengths = target_mask.sum(1)
    if config.ctc:
        slot_counts = config.slots_for(source.lengths)
    else:
        slot_counts, slots = target_lengths.clamp(min=1), targets.shape[1]
    inputs, slot_mask = spread_source(source, slot_counts, slots)
    counted = slot_mask & (target_lengths > 0)[:, None]

    # The tokens whose scores the loss needs in each slot.
    wanted = column_ids(targets, config.blank_id, slots) if config.ctc else targets[:, :, None]

    def align(logits: Tensor) -> Tensor:
        if not config.ctc:
            return targets
        return viterbi(logits.gather(2, wanted).float(), slot_mask, targets, target_lengths, config.blank_id)

    reference = None
    if glance_ratio > 0:
        # Drawn first, so that the forked generator gives both passes the same dropout.
        draw = torch.rand(counted.shape, device=counted.device)
        devices = [] if inputs.is_cpu else [inputs.device]
        with torch.no_grad(), torch.random.fork_rng(devices, device_type=inputs.device.type):
            first_logits = network.vocabulary.logits(network.decode(source, inputs, slot_mask))
        reference = align(first_logits)
        revealed = choose_revealed(first_logits.max(2).indices, reference, counted, glance_ratio, draw)
        del first_logits
        # Autocast has cached copies of the weights that were made without gradients.
        torch.clear_autocast_cache()
        inputs = torch.where(revealed[:, :, None], network.embed(reference), inputs)
        counted = counted & ~revealed

    states = network.decode(source, inputs, slot_mask)
    logits = network.vocabulary.logits(states)
    head, picks = network.neighbour_head, wanted
    if head is not None:
        reference = align(logits.detach()) if reference is None else reference
        contestants = head.contestants(logits.detach(), reference)
        picks = torch.cat([wanted, contestants], dim=2)
    log_probs, mean_log_prob = picked_log_softmax(logits, picks)
    columns = log_probs[:, :, : wanted.shape[2]]

    terms = {}
    if network.length_predictor is None:
        sentence_losses = negative_log_likelihood(columns, slot_counts, targets, target_lengths)
        terms["token_loss"] = (sentence_losses * fits).sum()
    else:
        smoothed = -columns.lerp(mean_log_prob, config.label_smoothing)[:, :, 0]
        terms["token_loss"] = (smoothed * counted).sum()
        length_logits = network.length_predictor(source.states, source.mask, source.lengths)
        sentence_losses = network.length_predictor.loss(length_logits, source.lengths, target_lengths)
        # Weighted by tokens like the other terms, so that the sum is the same however a batch is split.
        terms["length_loss"] = config.length_loss_weight * (sentence_losses * target_lengths).sum()
    if head is not None:
        scores = log_probs[:, :, wanted.shape[2] :]
        terms["neighbour_loss"] = head.loss(states, scores, contestants, counted, network.vocabulary.weight)
    if bigram_share:
        terms = {name: (1 - bigram_share) * term for name, term in terms.items()}
        sentence_losses = bigram_loss(columns, slot_mask, targets, target_mask)
        terms["bigram_loss"] = bigram_share * (sentence_losses * target_lengths).sum()

    divisor = target_lengths.sum().clamp(min=1) if token_count is None else token_count
    terms = {name: term / divisor for name, term in terms.items()}
    loss = torch.stack(list(terms.values())).sum(0)
    return SynNATOutput(loss=loss, logits=logits, skipped_pairs=(~fits).sum(), **terms)
