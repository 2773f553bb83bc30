"""N-gram fine-tuning under CTC (Shao and Feng 2022): match the target's bigrams, wherever they fall.

CTC's likelihood punishes a right phrase in the wrong order as hard as a wrong one; this loss does not.
"""

import torch
from torch import Tensor


def bigram_loss(columns: Tensor, slot_mask: Tensor, targets: Tensor, target_mask: Tensor) -> Tensor:
    """One minus the F1 of each sentence's expected bigrams, from log-probabilities laid out as in `ctc`.

    Departs from the paper in the expected length: only the target's own tokens count as merging, so that
    the rest of the vocabulary is never read.
    """
    log_blank = columns[:, :, 0] * slot_mask
    tokens = columns[:, :, 1:].exp() * slot_mask[:, :, None] * target_mask[:, None]
    # (batch, slots, slots): the probability that every slot between an earlier and a later one is blank.
    up_to = log_blank.cumsum(1)
    silent = ((up_to - log_blank)[:, None] - up_to[:, :, None]).clamp(max=0).exp().triu(1)
    with torch.autocast(columns.device.type, enabled=False):
        counts = (tokens[:, :, :-1] * (silent @ tokens[:, :, 1:])).sum(1)
    # Equal tokens in adjacent slots merge, and so make no bigram.
    equal = targets[:, :, None] == targets[:, None]
    merges = (tokens[:, :-1] * tokens[:, 1:]).sum(1)
    real = target_mask[:, 1:]
    counts = counts - merges[:, 1:] * equal.diagonal(1, 1, 2)

    # A bigram or token that the target holds n times has n columns, and each carries an nth.
    bigram_copies = (equal[:, :-1, :-1] & equal[:, 1:, 1:] & real[:, None]).sum(2).clamp(min=1)
    token_copies = (equal & target_mask[:, None]).sum(2).clamp(min=1)
    matches = ((counts / bigram_copies).clamp(max=1) * real).sum(1)
    length = (1 - log_blank.exp()).sum(1) - (merges / token_copies).sum(1)
    return 1 - 2 * matches / ((length - 1).clamp(min=0) + real.sum(1)).clamp(min=1)
