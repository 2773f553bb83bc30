"""A model that is already loaded, as a checkpoint."""

import copy
import shutil
from tempfile import TemporaryDirectory
from typing import Any

from modeling_synnat.checkpoint.cache import cached
from modeling_synnat.checkpoint.stored import StudentCheckpoint


def snapshot(model: Any, tokenizer: Any = None) -> StudentCheckpoint:
    """The model as it is now, with any PEFT adapter merged in. It is kept in the cache, and `model` left alone."""
    if getattr(getattr(model, "config", None), "model_type", None) != "synnat":
        raise TypeError(
            f"Expected a folder, a Hub id or a loaded SynNAT model, got a {type(model).__name__}."
        )
    if hasattr(model, "merge_and_unload"):
        model = copy.deepcopy(model).merge_and_unload()
    with TemporaryDirectory() as folder:
        model.save_with_tokenizer(folder, tokenizer)
        name = f"{StudentCheckpoint(folder).digest}-model"
        return StudentCheckpoint(cached(name, lambda path: shutil.copytree(folder, path)))
