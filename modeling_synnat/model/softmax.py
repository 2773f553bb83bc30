"""Log-probabilities of a few tokens a slot, without the memory traffic of a full softmax gradient."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

# Logits at a time on a CPU: their fp32 copies then stay in a core's cache.
_BLOCK = 2**17


def _blocks(logits: Tensor, *others: Tensor) -> Iterator[tuple[Tensor, ...]]:
    """The same rows of each (batch, slots, ...) tensor."""
    rows = max(1, _BLOCK // logits.shape[2] if logits.is_cpu else logits.shape[0] * logits.shape[1])
    return zip(*(x.flatten(0, 1).split(rows) for x in (logits, *others)), strict=True)


class _PickedLogSoftmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
        ctx.save_for_backward(logits, ids)
        dtype = torch.promote_types(logits.dtype, torch.float32)
        picked, mean = (
            logits.new_empty(ids.shape, dtype=dtype),
            logits.new_empty(*ids.shape[:2], 1, dtype=dtype),
        )
        for block, block_ids, block_picked, block_mean in _blocks(logits, ids, picked, mean):
            log_probs = block.log_softmax(1, dtype=dtype)
            torch.gather(log_probs, 1, block_ids, out=block_picked)
            torch.mean(log_probs, 1, keepdim=True, out=block_mean)
        return picked, mean

    @staticmethod
    def backward(ctx: Any, picked: Tensor, mean: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        logits, ids = ctx.saved_tensors
        gradient, total = logits.new_empty(logits.shape), picked.sum(2, keepdim=True) + mean
        for block, block_ids, block_picked, spread, pull, out in _blocks(
            logits, ids, picked, mean / logits.shape[2], -total, gradient
        ):
            probabilities = block.softmax(1, dtype=picked.dtype)
            out.copy_(probabilities.mul_(pull).add_(spread).scatter_add_(1, block_ids, block_picked))
        return gradient, None


def picked_log_softmax(logits: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
    """The log-probabilities at `ids`, (batch, slots, picks), and the mean of all, (batch, slots, 1). In fp32."""
    return _PickedLogSoftmax.apply(logits, ids)
