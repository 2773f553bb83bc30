"""What teachers and training ask of the machine."""

import torch


def lacks_accelerator() -> bool:
    """Accelerate must be told so, or each launched process takes itself for the only one."""
    return not torch.accelerator.is_available()


def has_fast_bf16(on_cpu: bool) -> bool:
    """Whether the device multiplies in bfloat16 itself. Emulated, that is slower than fp32."""
    if on_cpu:
        return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
