"""Connectionist temporal classification (Graves et al. 2006): alignment, loss and collapse.

Scores arrive as `columns`, (batch, slots, 1 + tgt_len): the blank's, then each target token's.
The rest of the vocabulary has no bearing on an alignment.
"""

import torch
from torch import Tensor
from torch.nn import functional


def slots_needed(targets: Tensor, target_mask: Tensor) -> Tensor:
    """One slot a token, and a blank between equal neighbours, which would otherwise merge."""
    return target_mask.sum(1) + ((targets[:, 1:] == targets[:, :-1]) & target_mask[:, 1:]).sum(1)


def column_ids(targets: Tensor, blank_id: int) -> Tensor:
    """The token of each column: (batch, 1 + tgt_len)."""
    return functional.pad(targets, (1, 0), value=blank_id)


def negative_log_likelihood(
    columns: Tensor, slot_counts: Tensor, targets: Tensor, target_lengths: Tensor
) -> Tensor:
    """The CTC loss of each sentence, from log-probabilities. Every target must fit its slots."""
    # A run of equal tokens shares the column of its first, so that the kernel sees them as equal.
    column = torch.arange(1, targets.shape[1] + 1, device=targets.device)
    starts_run = functional.pad(targets[:, 1:] != targets[:, :-1], (1, 0), value=True)
    labels = (column * starts_run).cummax(1).values
    loss = functional.ctc_loss(columns.transpose(0, 1), labels, slot_counts, target_lengths, reduction="none")
    # The kernel's gradient has an extra exp(column) that only cancels over a whole vocabulary.
    real = torch.arange(columns.shape[1], device=columns.device) < slot_counts[:, None]
    mass = (columns.exp().sum(2) * real).sum(1)
    return loss - (mass - mass.detach())


@torch.no_grad()
def viterbi(
    columns: Tensor, slot_mask: Tensor, targets: Tensor, target_lengths: Tensor, blank_id: int
) -> Tensor:
    """The likeliest alignment of each target, as (batch, slots) labels. Never waits for the device.

    Logits serve as well as log-probabilities: every path pays each slot's normaliser once.
    """
    # States alternate blank, token, blank, ..., blank.
    state = torch.arange(2 * targets.shape[1] + 1, device=targets.device)
    column_of_state = (state + 1) // 2 * (state % 2)
    labels = column_ids(targets, blank_id)[:, column_of_state]
    emissions = columns[:, :, column_of_state]
    # Padding slots hold the path in its last blank, so all sentences end in the same step.
    last_state = 2 * target_lengths[:, None]
    parked = torch.where(state == last_state, 0.0, -torch.inf)[:, None]
    emissions = torch.cat([torch.where(slot_mask[:, :, None], emissions, parked), parked], dim=1)

    # A state is entered from two back, one back or itself; two back only between different labels.
    may_skip = labels != functional.pad(labels, (2, 0), value=blank_id)[:, :-2]
    entry_cost = functional.pad(torch.where(may_skip, 0.0, -torch.inf)[:, :, None], (0, 2))
    padded = columns.new_full((len(columns), len(state) + 2), -torch.inf)
    best, predecessors = padded[:, 2:], padded.unfold(1, 3, 1)
    best[:, :2] = emissions[:, 0, :2]
    moves = []
    for emission in emissions.unbind(1)[1:]:
        score, move = (predecessors + entry_cost).max(2)
        torch.add(score, emission, out=best)
        moves.append(move)

    path = [last_state]
    for came_from in reversed((torch.stack(moves) + state - 2).clamp(min=0).unbind()):
        path.append(came_from.gather(1, path[-1]))
    return labels.gather(1, torch.cat(path[:0:-1], dim=1))


def surviving(labels: Tensor, blank_id: int) -> Tensor:
    """True on the slots that outlive the collapse: repeats merge first, then blanks go."""
    before = functional.pad(labels, (1, 0), value=blank_id)[:, :-1]
    return (labels != before) & (labels != blank_id)
