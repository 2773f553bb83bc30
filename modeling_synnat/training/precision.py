"""Whether a device multiplies in bfloat16 itself. Emulated, it is slower than fp32."""

import torch


def has_fast_bf16(on_cpu: bool) -> bool:
    if on_cpu:
        return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
