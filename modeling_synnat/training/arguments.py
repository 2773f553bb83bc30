"""The options of a training run. Names follow Transformers' translation example where they apply."""

import os
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any

import torch
from transformers import Seq2SeqTrainingArguments

from modeling_synnat.data.corpus import HUB_PREFIX
from modeling_synnat.data.mixing import check_weight
from modeling_synnat.teacher.devices import has_fast_bf16, lacks_accelerator


def _option(default: Any, description: str, **metadata: Any) -> Any:
    return field(default=default, metadata={"help": description, **metadata})


@dataclass
class TranslationArguments:
    source_lang: str = _option("", "Language code of the sources.")
    target_lang: str = _option("", "Language code of the targets.")
    train_file: list[str] | None = _option(None, "Corpora: PREFIX, SOURCE_FILE,TARGET_FILE, or FILE.jsonl.")
    train_weights: list[float] | None = _option(
        None, "How often an epoch takes each corpus, such as 1 0.3 2."
    )
    validation_file: str | None = _option(None, "The corpus whose BLEU chooses the checkpoints.")
    test_file: str | None = _option(None, "A corpus to score once, at the end.")
    dataset_name: str | None = _option(None, "A Hub data set, for the train and validation splits.")
    dataset_config_name: str = _option("", "Its configuration, such as de-en.")
    max_train_samples: int | None = _option(None, "Train on the first pairs only.")
    max_eval_samples: int | None = _option(None, "Validate on the first pairs only.")
    max_source_length: int | None = _option(None, "Skip longer sources; by default, the model's limit.")
    max_target_length: int | None = _option(None, "Skip longer targets; by default, the model's limit.")
    max_tokens: int | None = _option(None, "Tokens a batch and process; 4096, or fewer for a small corpus.")
    marker_rate: float = _option(
        0.1, "Share of pairs repeated with markers, to teach SynNAT protected spans."
    )

    architecture: str = _option("synnat", "What a new model is.", choices=["synnat", "marian"])
    config_overrides: str | None = _option(None, "Model settings, such as d_model=256,ctc=false.")
    model_name_or_path: str | None = _option(None, "A SynNAT or Marian checkpoint to fine-tune.")
    init_from_teacher: str | None = _option(None, "A Marian model whose tokenizer and encoder to start from.")
    warm_start: str | None = _option(
        None, "A SynNAT checkpoint to start from, whatever its tokenizer and depth."
    )
    tokenizer_name: str | None = _option(None, "A folder or Hub id with a tokenizer; else one is trained.")
    vocab_size: int = _option(8000, "Size of the tokenizer that is trained.")

    optimizer: str = _option("muon", "`adam` follows --optim.", choices=["muon", "adam"])
    batch_vocabulary: bool = _option(
        True, "Score only each batch's tokens and a few others, until near the end."
    )
    bigram_share: float = _option(0.0, "Share of the loss that matches bigrams, to fine-tune a CTC model.")
    keep_shortlist: bool = _option(False, "Keep a fine-tuned checkpoint's shortlist, if it still validates.")
    average_best: int = _option(5, "The final weights are the mean of this many best checkpoints.")
    store_fp16: bool = _option(False, "Store the final weights at half the size; they still load as fp32.")
    overwrite_output_dir: bool = _option(
        False, "Replace a run that was made with other settings.", aliases=["--overwrite"]
    )

    def __post_init__(self) -> None:
        if self.dataset_name:
            dataset = f"{HUB_PREFIX}{self.dataset_name}:{self.dataset_config_name}"
            self.train_file = self.train_file or [f"{dataset}:train"]
            self.validation_file = self.validation_file or f"{dataset}:validation"
        if not self.train_file or not self.validation_file:
            raise ValueError("Give train_file and validation_file, or dataset_name.")
        if self.model_name_or_path and (self.init_from_teacher or self.tokenizer_name):
            raise ValueError("model_name_or_path brings its own weights and tokenizer: give it alone.")
        if self.warm_start and (
            self.model_name_or_path or self.init_from_teacher or self.architecture != "synnat"
        ):
            raise ValueError("warm_start begins a new SynNAT model: give it no other start or architecture.")
        if self.train_weights:
            if len(self.train_weights) != len(self.train_file):
                raise ValueError(
                    f"There are {len(self.train_file)} corpora, but {len(self.train_weights)} train_weights."
                )
            for spec, weight in zip(self.train_file, self.train_weights, strict=True):
                check_weight(spec, weight)
        for option in fields(self):
            value, choices = getattr(self, option.name), option.metadata.get("choices")
            if choices and value not in choices:
                raise ValueError(f"{option.name} is {value!r}, but must be {' or '.join(choices)}.")
            if option.type is float:
                if not (isinstance(value, int | float) and 0 <= value <= 1):
                    raise ValueError(f"{option.name} is {value!r}, but must be from 0 to 1.")
            elif type(value) is int and value < 1:
                raise ValueError(f"{option.name} is {value}, but must be at least 1.")
        if (self.bigram_share or self.keep_shortlist) and not self.model_name_or_path:
            raise ValueError("bigram_share and keep_shortlist are for fine-tuning: give model_name_or_path.")


# Where we depart from the Trainer's defaults. Fractions are of the whole run.
TRAINER_DEFAULTS = {
    "learning_rate": 3e-3,
    "warmup_steps": 0.05,
    "weight_decay": 0.01,
    "num_train_epochs": 10,
    "eval_strategy": "steps",
    "eval_steps": 0.05,
    "save_steps": 0.05,
    "logging_steps": 0.05,
    "save_total_limit": 2,
    "logging_nan_inf_filter": False,
    "use_cpu": lacks_accelerator(),
    "dataloader_pin_memory": torch.cuda.is_available(),
    "ddp_timeout": 86_400,  # The others wait while one process prepares a corpus or distils its last shard.
    "ddp_find_unused_parameters": False,
    "ddp_broadcast_buffers": False,
}
FINE_TUNING_LEARNING_RATE = 3e-4
# A row of the packed corpus is a whole batch.
_FIXED = {"per_device_train_batch_size": 1, "remove_unused_columns": False}
_REPLACED = {
    "per_device_train_batch_size": "batches are sized by max_tokens",
    "label_smoothing_factor": "label_smoothing is a setting of the model, under config_overrides",
    "load_best_model_at_end": "the best checkpoints are averaged; see average_best",
    "resume_from_checkpoint": "the same command, run again, resumes",
    "push_to_hub": "pass it to `synnat train`, or run `synnat publish` afterwards",
}


def split_options(options: dict[str, Any]) -> tuple[TranslationArguments, Seq2SeqTrainingArguments]:
    ours = {option.name for option in fields(TranslationArguments)}
    known = ours | {option.name for option in fields(Seq2SeqTrainingArguments)}
    for name in options:
        if name in _REPLACED:
            raise ValueError(f"{name} does not apply: {_REPLACED[name]}.")
        if name not in known:
            hint = "".join(f" Did you mean {match}?" for match in get_close_matches(name, known, 1))
            raise ValueError(f"Unknown training option {name}.{hint}")
    if not options.get("output_dir"):
        raise ValueError("Give output_dir.")
    task = TranslationArguments(**{name: value for name, value in options.items() if name in ours})
    defaults = TRAINER_DEFAULTS | (
        {"learning_rate": FINE_TUNING_LEARNING_RATE} if task.model_name_or_path else {}
    )
    given = {name: value for name, value in options.items() if name not in ours}
    if not given.get("fp16") and os.environ.get("ACCELERATE_MIXED_PRECISION", "no") == "no":
        defaults |= {"bf16": has_fast_bf16(bool((defaults | given)["use_cpu"]))}
    args = Seq2SeqTrainingArguments(**defaults | given | _FIXED)
    # Seeing several GPUs, one process would use DataParallel. They are for `accelerate launch`.
    args._n_gpu = min(args.n_gpu, 1)
    return task, args
