"""Marian models that we train ourselves, in a form that CTranslate2 converts exactly."""

from dataclasses import fields
from functools import wraps
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import MarianConfig, MarianMTModel

from modeling_synnat.model.auto import SynNATConfig
from modeling_synnat.model.batch_vocabulary import BatchVocabulary
from modeling_synnat.model.softmax import picked_log_softmax
from modeling_synnat.model.targets import IGNORED_LABEL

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


def prepare_for_training(model: MarianMTModel) -> None:
    """Makes `forward`, given labels, take the arguments and return the loss that a student's does."""
    stock_forward = model.forward

    # The loss must pass through `forward`, which is what autocast and distributed training wrap.
    @wraps(stock_forward)
    def forward(*args: Any, **kwargs: Any) -> Any:
        return {"loss": _loss(model, **kwargs)} if "labels" in kwargs else stock_forward(*args, **kwargs)

    model.forward = forward
    if model.device.type == "cpu":
        model.set_attn_implementation("eager")  # On sentences, plain products beat the fused kernel.
    # A reload makes the sinusoids trainable, and CTranslate2 needs the start token's embedding at zero.
    model.model.encoder.embed_positions.requires_grad_(False)
    model.model.decoder.embed_positions.requires_grad_(False)
    embeddings = model.get_input_embeddings().weight
    start = torch.tensor([model.config.pad_token_id], device=embeddings.device)
    embeddings.register_hook(lambda gradient: gradient.index_fill(0, start, 0))


def _loss(
    model: MarianMTModel,
    input_ids: Tensor,
    attention_mask: Tensor,
    labels: Tensor,
    num_items_in_batch: Tensor | int,
    batch_vocabulary: BatchVocabulary,
) -> Tensor:
    """Label-smoothed loss a token. Marian's own is unsmoothed, and too large under gradient accumulation."""
    previous = functional.pad(labels, (1, 0), value=IGNORED_LABEL)[:, :-1]
    states = model.model(
        input_ids=input_ids,
        attention_mask=attention_mask,
        decoder_input_ids=previous.masked_fill(previous == IGNORED_LABEL, model.config.pad_token_id),
        use_cache=False,
    ).last_hidden_state
    real = labels != IGNORED_LABEL
    logits = batch_vocabulary.logits(states[real], model.lm_head.weight, model.final_logits_bias[0])
    columns = batch_vocabulary.columns(labels[real])
    log_probs, mean_log_prob = picked_log_softmax(logits[None], columns[None, :, None])
    return -log_probs.lerp(mean_log_prob, LABEL_SMOOTHING).sum() / num_items_in_batch
