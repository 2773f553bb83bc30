"""The training pass: glance, decode, and take each loss term."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from transformers.utils import ModelOutput

from .ctc import bigram_loss, negative_log_likelihood, slots_needed, target_columns, viterbi
from .glancing import choose_revealed
from .network import Network, Source, spread_source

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


def compute_losses(
    network: Network, source: Source, labels: Tensor, glance_ratio: float, token_count: Tensor | int | None
) -> SynNATOutput:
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

    def align(scores: Tensor) -> Tensor:
        if not config.ctc:
            return targets
        columns = target_columns(scores, targets, config.blank_id)
        return viterbi(columns, slot_mask, targets, target_lengths, config.blank_id)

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
        if not config.x_revealed:
            counted = counted & ~revealed

    states = network.decode(source, inputs, slot_mask)
    logits = network.vocabulary.logits(states)
    log_probs = logits.log_softmax(2, dtype=torch.float32)
    terms = {}
    if network.length_predictor is None:
        columns = target_columns(log_probs, targets, config.blank_id)
        sentence_losses = negative_log_likelihood(columns, slot_counts, targets, target_lengths)
        if config.x_ngram:
            sentence_losses = (1 - config.x_ngram) * sentence_losses + 3 * config.x_ngram * target_lengths * bigram_loss(log_probs, columns, slot_mask, targets, target_mask)
        terms["token_loss"] = (sentence_losses * fits).sum()
    else:
        wrong = functional.nll_loss(log_probs.flatten(0, 1), targets.flatten(), reduction="none")
        smoothed = wrong.view_as(targets).lerp(-log_probs.mean(2), config.label_smoothing)
        terms["token_loss"] = (smoothed * counted).sum()
        length_logits = network.length_predictor(source.states, source.mask, source.lengths)
        sentence_losses = network.length_predictor.loss(length_logits, source.lengths, target_lengths)
        # Weighted by tokens like the other terms, so that the sum is the same however a batch is split.
        terms["length_loss"] = config.length_loss_weight * (sentence_losses * target_lengths).sum()
    if network.neighbour_head is not None:
        reference = align(log_probs.detach()) if reference is None else reference
        terms["neighbour_loss"] = config.x_weight * network.neighbour_head.loss(
            states, log_probs, reference, counted, network.vocabulary.weight
        )

    divisor = target_lengths.sum().clamp(min=1) if token_count is None else token_count
    terms = {name: term / divisor for name, term in terms.items()}
    loss = torch.stack(list(terms.values())).sum(0)
    return SynNATOutput(loss=loss, logits=logits, skipped_pairs=(~fits).sum(), **terms)
