"""The model classes, registered with Transformers' Auto classes, and a strict way to load weights."""

import os
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM

from .configuration_synnat import SynNATConfig
from .modeling_synnat import SynNATForConditionalGeneration, SynNATModel

AutoConfig.register(SynNATConfig.model_type, SynNATConfig, exist_ok=True)
AutoModel.register(SynNATConfig, SynNATModel, exist_ok=True)
AutoModelForSeq2SeqLM.register(SynNATConfig, SynNATForConditionalGeneration, exist_ok=True)

__all__ = ["SynNATConfig", "SynNATForConditionalGeneration", "SynNATModel", "load_weights"]

# Settings that add or remove a part, with that part's weights.
_PARTS = {"neighbour_head": ".neighbour_head.", "neighbour_coverage": ".neighbour_head.coverage."}


def load_weights(folder: str | os.PathLike[str], **settings: Any) -> Any:
    """Any sequence-to-sequence model in fp32, from safetensors and without remote code.

    Raises `ValueError` unless its config, changed by `settings`, describes exactly the stored weights.
    """
    try:
        model, loading = AutoModelForSeq2SeqLM.from_pretrained(
            os.fspath(folder),
            use_safetensors=True,
            trust_remote_code=False,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            **settings,
        )
    except SafetensorError as error:
        raise ValueError(f"The weights in {folder} are damaged: {error}") from error
    # Other families' files often hold leftovers, such as position tables, but never a whole spare layer.
    strict = isinstance(model, SynNATModel)
    spare = [key for key in loading["unexpected_keys"] if strict or ".layers." in key or ".block." in key]
    switched = [part for name, part in _PARTS.items() if name in settings]
    unfit = [key for key in [*loading["missing_keys"], *spare] if not any(part in key for part in switched)]
    if unfit := sorted([*unfit, *(key for key, *_ in loading["mismatched_keys"])]):
        raise ValueError(f"The weights in {folder} do not fit the model's settings, at {unfit[0]}.")
    return model
