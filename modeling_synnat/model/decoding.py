"""Ids to ids in one pass. `generate` calls these steps; the engines export or capture them."""

from typing import NamedTuple

import torch
from torch import Tensor

from .ctc import surviving
from .network import Network, Source, ctc_slots, lay_out_slots


class Hypotheses(NamedTuple):
    tokens: Tensor  # (batch, candidates, slots), with the padding id in every slot that emits nothing
    scores: Tensor  # (batch, candidates): the mean log-probability if there are several, else zero


class Pass(NamedTuple):
    states: Tensor  # (batch * candidates, slots, d_model)
    mask: Tensor | None  # (batch * candidates, slots)
    length_log_probs: Tensor | None  # (batch * candidates,)
    source: Source


def run_decoder(network: Network, source: Source, candidates: int, static_shapes: bool) -> Pass:
    """Decides each sentence's slots and decodes them, once for each length candidate."""
    if network.length_predictor is None:
        slots = ctc_slots(network.config, source)
        return Pass(network.slot_states(source, slots), slots.mask, None, source)

    logits = network.length_predictor(source.states, source.mask, source.lengths)
    log_probs, lengths = network.length_predictor.best(logits, source.lengths, candidates)
    width = network.config.slots_for(source.ids.shape[1])
    if not static_shapes:
        width = lengths.max().item()  # type: ignore[assignment]
        torch._check(width >= 1)
        torch._check(width <= len(network.positions.table))
    source, slots = source.repeat(candidates), lay_out_slots(lengths.flatten(), width)
    return Pass(network.slot_states(source, slots), slots.mask, log_probs.flatten(), source)


def decode(
    network: Network, input_ids: Tensor, mask: Tensor | None, candidates: int = 1, static_shapes: bool = False
) -> Hypotheses:
    """Translates right-padded `input_ids`; `mask` may be `None` if nothing is padded.

    With `static_shapes`, no shape depends on a tensor's values, as a CUDA graph requires.
    """
    source = network.encode(input_ids, mask)
    return choose_tokens(network, run_decoder(network, source, candidates, static_shapes), candidates)


def choose_tokens(network: Network, decoded: Pass, candidates: int) -> Hypotheses:
    config, head = network.config, network.neighbour_head
    states, keep, length_log_probs, source = decoded
    ranked = candidates > 1
    count = 1 if head is None else head.candidates
    scores, tokens = network.vocabulary.best(states, source.ids, count, ranked)
    labels, among_best = tokens[:, :, 0], None
    if head is not None:
        labels, among_best = head.choose(states, scores, tokens, keep, network.vocabulary.weight, ranked)
    if ranked and length_log_probs is not None and keep is not None:
        log_probs = scores[:, :, 0] if among_best is None else among_best + scores.logsumexp(2)
        means = (log_probs.masked_fill(~keep, 0).sum(1) + length_log_probs) / keep.sum(1)
    else:
        means = torch.zeros_like(source.lengths, dtype=torch.float32)
    if config.ctc:
        labels = labels.masked_fill(~surviving(labels, config.blank_id), config.pad_token_id)
    if keep is not None:
        labels = labels.masked_fill(~keep, config.pad_token_id)
    return Hypotheses(labels.unflatten(0, (-1, candidates)), means.unflatten(0, (-1, candidates)))
