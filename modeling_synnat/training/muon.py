"""Muon (Jordan et al. 2024) on the layers' matrices, AdamW on everything else.

`torch.optim.Muon` cannot be mixed with AdamW in the Trainer's one optimiser, takes matrices one at a
time, and always works in bfloat16, which many CPUs emulate slowly.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
# The paper's quintic: five steps bring all singular values near 1.
_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
# Gives an update the size of a typical AdamW update, so that one learning rate serves both.
_ADAMW_RMS = 0.2


def orthogonalise(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Newton-Schulz iteration on (count, rows, columns)."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT, dtype).mT
    a, b, c = _COEFFICIENTS
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)).to(dtype)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.to(matrices.dtype)


class Muon(torch.optim.AdamW):
    def __init__(self, model: nn.Module, weight_decay: float, bf16: bool = False, **adamw: Any) -> None:
        self.dtype = torch.bfloat16 if bf16 else torch.float32
        embeddings = {m.weight for m in model.modules() if isinstance(m, nn.Embedding)}
        trained = [p for p in model.parameters() if p.requires_grad]
        matrices = [p for p in trained if p.ndim == 2 and min(p.shape) >= 16 and p not in embeddings]
        others = [p for p in trained if p not in set(matrices)]
        groups = [
            {"params": matrices, "weight_decay": weight_decay},
            {"params": [p for p in others if p.ndim == 2], "weight_decay": weight_decay},
            {"params": [p for p in others if p.ndim != 2], "weight_decay": 0.0},
        ]
        super().__init__(groups, fused=True, **adamw)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            if matrix.grad is not None:
                by_shape[matrix.shape].append(matrix)
                if not self.state[matrix]:
                    # AdamW expects a step count in every state that it loads.
                    self.state[matrix].update(step=torch.zeros(()), momentum=torch.zeros_like(matrix))
        for shape, matrices in by_shape.items():
            gradients, momenta = [m.grad for m in matrices], [self.state[m]["momentum"] for m in matrices]
            torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
            updates = orthogonalise(
                torch.stack(gradients).lerp_(torch.stack(momenta), _MOMENTUM), self.dtype
            ).contiguous()
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(
                matrices, updates.unbind(), alpha=-group["lr"] * _ADAMW_RMS * max(shape) ** 0.5
            )
            for matrix in matrices:
                matrix.grad = None  # Hides it from AdamW.
        super().step()
