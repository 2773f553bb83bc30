"""The model that a run starts from: new, warm-started from a teacher, or a checkpoint to fine-tune."""

import json
import re
from dataclasses import fields
from typing import Any

import torch
from transformers import AutoConfig, MarianMTModel

from modeling_synnat.data.corpus import warn_of_other_languages
from modeling_synnat.data.files import find_checkpoint, read_json
from modeling_synnat.model import SynNATConfig, SynNATForConditionalGeneration
from modeling_synnat.teacher.loading import load_autoregressive, load_weights
from modeling_synnat.teacher.marian import SHARED_FIELDS, check_marian_settings, new_marian
from modeling_synnat.training.arguments import TranslationArguments

ENCODER_FIELDS = (
    "d_model",
    "encoder_ffn_dim",
    "encoder_attention_heads",
    "activation_function",
    "scale_embedding",
)
INHERITED_FIELDS = tuple(name for name in SHARED_FIELDS if "dropout" not in name)
_ENCODER_MODULES = {
    "self_attention.residual.projection": ["self_attn.out_proj"],
    "self_attention.query_key_value": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "self_attention.residual.norm": ["self_attn_layer_norm"],
    "feed_forward.expand": ["fc1"],
    "feed_forward.residual.projection": ["fc2"],
    "feed_forward.residual.norm": ["final_layer_norm"],
}


def parse_value(text: str) -> Any:
    """A number, boolean or list as JSON spells it; anything else is a string."""
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except ValueError:
        return text


def model_settings(task: TranslationArguments) -> dict[str, Any]:
    """The model's settings, checked: the teacher's shape where there is one, then `config_overrides`."""
    settings = {}
    # A comma that no name follows belongs to a value.
    for assignment in filter(None, re.split(r",(?=\s*\w+\s*=|$)", task.config_overrides or "")):
        name, _, value = (part.strip() for part in assignment.partition("="))
        if name not in {field.name for field in fields(SynNATConfig)}:
            raise ValueError(f"config_overrides: there is no model setting {name!r}.")
        settings[name] = parse_value(value)
    if task.model_name_or_path:
        return settings
    if task.init_from_teacher:
        teacher = AutoConfig.from_pretrained(find_checkpoint(task.init_from_teacher), trust_remote_code=False)
        if teacher.model_type != "marian":
            raise ValueError(
                f"{task.init_from_teacher} is a {teacher.model_type} model; a warm start needs Marian."
            )
        inherited = {name: getattr(teacher, name) for name in INHERITED_FIELDS}
        settings = inherited | settings
        for name in ENCODER_FIELDS:
            if settings[name] != inherited[name]:
                raise ValueError(
                    f"{name} is {settings[name]}, but the teacher's encoder has {inherited[name]}."
                )
    SynNATConfig(**settings)
    return settings


def build_model(task: TranslationArguments, settings: dict[str, Any], tokenizer: Any) -> Any:
    languages = {"source_lang": task.source_lang, "target_lang": task.target_lang}
    if task.model_name_or_path:
        folder = find_checkpoint(task.model_name_or_path)
        if read_json(folder / "config.json").get("model_type") != SynNATConfig.model_type:
            check_marian_settings(settings)
        model = load_weights(folder, **settings)
        if not isinstance(model, SynNATForConditionalGeneration | MarianMTModel):
            raise ValueError(f"{task.model_name_or_path} is neither a SynNAT nor a Marian model.")
        if len(tokenizer) > model.config.vocab_size:
            raise ValueError(f"{task.model_name_or_path} can teach a student, but cannot be fine-tuned here.")
        warn_of_other_languages(model.config.to_dict(), task.source_lang, task.target_lang)
        if task.bigram_share:
            if not getattr(model.config, "ctc", False):
                raise ValueError(
                    f"bigram_share needs a model with CTC, and {task.model_name_or_path} has none."
                )
            model.bigram_share = task.bigram_share
    elif task.architecture == "marian":
        model = new_marian(tokenizer, settings)
    else:
        ids = {"pad_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.eos_token_id}
        model = SynNATForConditionalGeneration(
            SynNATConfig(**settings | ids | {"vocab_size": len(tokenizer)})
        )
    model.config.update(languages)
    if task.init_from_teacher:
        copy_encoder(load_autoregressive(task.init_from_teacher)[0], model)
    return model


@torch.no_grad()
def copy_encoder(teacher: MarianMTModel, student: Any) -> None:
    """Copies the embeddings and as many of the lower encoder layers as both have."""
    embeddings = teacher.get_input_embeddings().weight
    student.get_input_embeddings().weight[: len(embeddings)] = embeddings
    layers = teacher.model.encoder.layers
    if isinstance(student, MarianMTModel):
        for theirs, ours in zip(layers, student.model.encoder.layers, strict=False):
            ours.load_state_dict(theirs.state_dict())
        return
    for theirs, ours in zip(layers, student.network.encoder, strict=False):
        for name, parts in _ENCODER_MODULES.items():
            for kind in ("weight", "bias"):
                fused = torch.cat([theirs.get_parameter(f"{part}.{kind}") for part in parts])
                ours.get_parameter(f"{name}.{kind}").copy_(fused)
