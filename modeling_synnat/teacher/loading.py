"""Loading a checkpoint's weights: from safetensors only, and never running its code."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from modeling_synnat.data.files import PathLike, find_checkpoint, read_json
from modeling_synnat.model import SynNATConfig


def find_teacher(name: PathLike) -> Path:
    folder = find_checkpoint(name)
    if read_json(folder / "config.json").get("model_type") == SynNATConfig.model_type:
        raise ValueError(f"{name} is a SynNAT model, and a teacher must be autoregressive.")
    return folder


def load_weights(folder: Path, **settings: Any) -> Any:
    """The model in `folder` in fp32, from safetensors and without remote code."""
    try:
        model, loading = AutoModelForSeq2SeqLM.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            **settings,
        )
    except SafetensorError as error:
        raise ValueError(f"The weights in {folder} are damaged: {error}") from error
    # New weights are expected only where `settings` add a part.
    if loading["mismatched_keys"] or (loading["missing_keys"] and not settings):
        raise ValueError(f"The weights in {folder} do not fit the model's settings.")
    return model


def load_autoregressive(name: PathLike, device: torch.device | None = None) -> tuple[Any, Any]:
    """A teacher's model and tokenizer. On a GPU, in bfloat16."""
    folder = find_teacher(name)
    model = load_weights(folder)
    if device is not None and device.type == "cuda":
        # cuDNN plans attention anew for each shape, and decoding meets a new shape at every step.
        torch.backends.cuda.enable_cudnn_sdp(False)
        model.to(device, torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float32)
    return model.eval(), AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
