"""The model that a run starts from: new, warm-started, or a checkpoint to fine-tune."""

import json
import re
from dataclasses import fields
from typing import Any

from transformers import AutoConfig, MarianMTModel

from modeling_synnat.checkpoint.stored import Checkpoint
from modeling_synnat.data.corpus import warn_of_other_languages
from modeling_synnat.data.tokenizer import load_tokenizer
from modeling_synnat.model.auto import SynNATConfig, SynNATForConditionalGeneration, load_weights
from modeling_synnat.teacher.loading import load_autoregressive
from modeling_synnat.teacher.marian import SHARED_FIELDS, check_marian_settings, new_marian
from modeling_synnat.training.arguments import TranslationArguments
from modeling_synnat.training.warm_start import copy_encoder, copy_network

ENCODER_FIELDS = (
    "d_model",
    "encoder_ffn_dim",
    "encoder_attention_heads",
    "activation_function",
    "scale_embedding",
)
INHERITED_FIELDS = tuple(name for name in SHARED_FIELDS if "dropout" not in name)
# What a warm start takes from a SynNAT checkpoint, beyond the sizes. Its weights bring their credits with them.
_STUDENT_FIELDS = ("ctc", "upsample_ratio", "folded_decoder", "neighbour_head", "neighbour_dim", "credits")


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
        settings = _inherit(task.init_from_teacher, "marian", INHERITED_FIELDS, ENCODER_FIELDS, settings)
    if task.warm_start:
        settings = _inherit(
            task.warm_start, "synnat", INHERITED_FIELDS + _STUDENT_FIELDS, ("d_model",), settings
        )
    SynNATConfig(**settings)
    return settings


def _inherit(
    name: str, model_type: str, inherited: tuple[str, ...], fixed: tuple[str, ...], settings: dict[str, Any]
) -> dict[str, Any]:
    """`settings` over those of the checkpoint `name`. The `fixed` ones may not differ."""
    parent = AutoConfig.from_pretrained(Checkpoint(name).folder, trust_remote_code=False)
    if parent.model_type != model_type:
        raise ValueError(f"{name} is a {parent.model_type} model; this warm start needs a {model_type} one.")
    settings = {field: getattr(parent, field) for field in inherited} | settings
    owner = "the teacher's encoder" if model_type == "marian" else name
    for field in fixed:
        if settings[field] != getattr(parent, field):
            raise ValueError(f"{field} is {settings[field]}, but {owner} has {getattr(parent, field)}.")
    return settings


def build_model(
    task: TranslationArguments, settings: dict[str, Any], tokenizer: Any, parent: Checkpoint | None
) -> Any:
    """`parent` is the checkpoint that `task` starts from, if any."""
    languages = {"source_lang": task.source_lang, "target_lang": task.target_lang}
    if parent and task.model_name_or_path:
        if not parent.is_student:
            check_marian_settings(settings)
        model = load_weights(parent, **settings)
        if not isinstance(model, SynNATForConditionalGeneration | MarianMTModel):
            raise ValueError(f"{task.model_name_or_path} is neither a SynNAT nor a Marian model.")
        if len(tokenizer) > model.config.vocab_size:
            raise ValueError(f"{task.model_name_or_path} can teach a student, but cannot be fine-tuned here.")
        warn_of_other_languages(parent.languages, task.source_lang, task.target_lang)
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
    if parent and task.init_from_teacher:
        copy_encoder(load_autoregressive(parent)[0], model)
    if parent and task.warm_start:
        pieces = load_tokenizer(parent.folder).backend_tokenizer
        copy_network(load_weights(parent).network, pieces, model.network, tokenizer.backend_tokenizer)
    return model
