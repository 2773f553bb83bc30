"""Loading a teacher: from safetensors only, and never running its code."""

from typing import Any

import torch
from transformers import AutoTokenizer

from modeling_synnat.checkpoint.files import PathLike
from modeling_synnat.checkpoint.stored import TeacherCheckpoint
from modeling_synnat.model.auto import load_weights
from modeling_synnat.teacher.devices import has_fast_bf16


def load_autoregressive(name: PathLike, device: torch.device | None = None) -> tuple[Any, Any]:
    """A teacher's model and tokenizer. On a GPU, in bfloat16."""
    folder = TeacherCheckpoint(name).folder
    model = load_weights(folder)
    if device is not None and device.type == "cuda":
        # cuDNN plans attention anew for each shape, and decoding meets a new shape at every step.
        torch.backends.cuda.enable_cudnn_sdp(False)
        model.to(device, torch.bfloat16 if has_fast_bf16(on_cpu=False) else torch.float32)
    return model.eval(), AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
