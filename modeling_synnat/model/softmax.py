"""Log-probabilities of a few tokens a slot, without the memory traffic of a full softmax gradient."""

from typing import Any

import torch
from torch import Tensor


class _PickedLogSoftmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
        ctx.save_for_backward(logits, ids)
        log_probs = logits.log_softmax(2, dtype=torch.promote_types(logits.dtype, torch.float32))
        return log_probs.gather(2, ids), log_probs.mean(2, keepdim=True)

    @staticmethod
    def backward(ctx: Any, picked: Tensor, mean: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        logits, ids = ctx.saved_tensors
        gradient = logits.softmax(2, dtype=picked.dtype)
        total = picked.sum(2, keepdim=True) + mean
        torch.addcmul(mean / logits.shape[2], gradient, -total, out=gradient)
        return gradient.scatter_add_(2, ids, picked), None


def picked_log_softmax(logits: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
    """The log-probabilities at `ids`, (batch, slots, picks), and the mean of all, (batch, slots, 1). In fp32."""
    return _PickedLogSoftmax.apply(logits, ids)
