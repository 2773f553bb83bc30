"""Marian models that we train ourselves, in a form that CTranslate2 converts exactly."""

from dataclasses import fields
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import MarianConfig, MarianMTModel

from modeling_synnat.model import SynNATConfig
from modeling_synnat.model.objective import IGNORED_LABEL

LABEL_SMOOTHING = 0.1
# The settings that both architectures have.
SHARED_FIELDS = (
    "d_model",
    "encoder_layers",
    "encoder_ffn_dim",
    "encoder_attention_heads",
    "decoder_layers",
    "decoder_ffn_dim",
    "decoder_attention_heads",
    "activation_function",
    "max_position_embeddings",
    "scale_embedding",
    "init_std",
    "dropout",
    "attention_dropout",
    "activation_dropout",
)


def check_marian_settings(settings: dict[str, Any]) -> None:
    if unknown := settings.keys() & {field.name for field in fields(SynNATConfig)} - set(SHARED_FIELDS):
        raise ValueError(f"A Marian model has no setting {', '.join(sorted(unknown))}.")


def new_marian(tokenizer: Any, settings: dict[str, Any]) -> MarianMTModel:
    """A fresh model. Defaults and checks are those of `SynNATConfig`, so that the two are comparable."""
    check_marian_settings(settings)
    checked = SynNATConfig(**settings)
    config = MarianConfig(
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        decoder_start_token_id=tokenizer.pad_token_id,
        eos_token_id=tokenizer.eos_token_id,
        forced_eos_token_id=None,
        **{name: getattr(checked, name) for name in SHARED_FIELDS},
    )
    model = MarianMTModel(config)
    with torch.no_grad():
        embeddings = model.get_input_embeddings().weight
        embeddings.normal_(std=config.d_model**-0.5)[config.pad_token_id] = 0
    return model


def freeze_constants(model: MarianMTModel) -> None:
    """Keeps the sinusoids fixed, which a reload makes trainable, and the start token's embedding at zero."""
    model.model.encoder.embed_positions.requires_grad_(False)
    model.model.decoder.embed_positions.requires_grad_(False)
    embeddings = model.get_input_embeddings().weight
    start = torch.tensor([model.config.pad_token_id], device=embeddings.device)
    embeddings.register_hook(lambda gradient: gradient.index_fill(0, start, 0))


def marian_loss(model: Any, batch: dict[str, Tensor], pad_token_id: int, token_count: Tensor | int) -> Tensor:
    """Label-smoothed loss a token. Marian's own is unsmoothed, and too large under gradient accumulation."""
    labels = batch["labels"]
    previous = functional.pad(labels, (1, 0), value=IGNORED_LABEL)[:, :-1]
    logits = model(
        input_ids=batch["input_ids"],
        attention_mask=batch["attention_mask"],
        decoder_input_ids=previous.masked_fill(previous == IGNORED_LABEL, pad_token_id),
        use_cache=False,
    ).logits
    total = functional.cross_entropy(
        logits.flatten(0, 1), labels.flatten(), reduction="sum", label_smoothing=LABEL_SMOOTHING
    )
    return total / token_count
