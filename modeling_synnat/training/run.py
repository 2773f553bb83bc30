"""One training run, from corpus specs to an averaged checkpoint."""

import logging
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from accelerate import PartialState
from transformers import set_seed

from modeling_synnat.checkpoint.files import replacing
from modeling_synnat.checkpoint.stage import Stage
from modeling_synnat.checkpoint.stored import Checkpoint
from modeling_synnat.data.corpus import Corpus, open_corpus
from modeling_synnat.data.mixing import mix
from modeling_synnat.data.packing import PackedCorpus, Unpacker, encode, pack_corpus, spread_sample
from modeling_synnat.data.tokenizer import load_tokenizer, train_tokenizer
from modeling_synnat.evaluation.scores import score
from modeling_synnat.model.auto import SynNATModel
from modeling_synnat.model.rules import digest
from modeling_synnat.text.markers import MARKERS
from modeling_synnat.training.allocator import reuse_freed_memory
from modeling_synnat.training.arguments import TranslationArguments, split_options
from modeling_synnat.training.checkpoints import CheckpointKeeper
from modeling_synnat.training.finishing import finish_model, learn_words
from modeling_synnat.training.models import build_model, model_settings
from modeling_synnat.training.muon import Muon
from modeling_synnat.training.trainer import TranslationTrainer

TOKENIZER_SAMPLE = 500_000
_NEW_TOKENIZER = "new-tokenizer"
_PARENTS = ("model_name_or_path", "init_from_teacher", "warm_start")
_MIN_BATCHES, _BATCH_TOKENS = 20, (256, 4096)
# Options that may differ when a run is resumed, since the weights do not depend on them.
_INCIDENTAL = (
    "output_dir",
    "overwrite_output_dir",
    "logging_",
    "log_",
    "report_to",
    "disable_tqdm",
    "run_name",
    "dataloader_num_workers",
    "local_rank",
    "use_cpu",
    "save_",
    "do_",
)

logger = logging.getLogger(__name__)


class _Inputs(NamedTuple):
    corpus: Corpus
    validation: Corpus
    test: Corpus | None
    parent: Checkpoint | None  # What the run starts from.
    tokenizer: Path | None


def train(**options: Any) -> dict[str, Any]:
    """Trains a model into `output_dir` and returns its report.

    `options` are the fields of `TranslationArguments` and `Seq2SeqTrainingArguments`. Called again with
    the same options, it resumes, or returns the report of the finished run.
    """
    task, args = split_options(options)
    settings = model_settings(task)
    inputs = _open_inputs(task)
    stage = _open_stage(task, args.output_dir, options, inputs)
    if stage.report is not None:
        logger.info("%s is already trained.", args.output_dir)
        return stage.report

    with args.main_process_first():
        pairs = mix(inputs.corpus, task.train_weights, task.max_train_samples)
    with args.main_process_first(local=False):
        tokenizer = load_tokenizer(inputs.tokenizer or _train_tokenizer(stage.folder, pairs, task.vocab_size))
    set_seed(args.seed)
    model = build_model(task, settings, tokenizer, inputs.parent)
    with args.main_process_first():
        packed = _pack(task, model, tokenizer, pairs)
    logger.info(
        "Training on %d pairs in %d batches; skipped: %s", packed.pairs, len(packed.batches), packed.skipped
    )
    keeper = CheckpointKeeper(stage.folder, task.average_best)
    trainer = _make_trainer(task, args, model, tokenizer, packed, inputs.validation)
    trainer.add_callback(keeper)
    trainer.train(resume_from_checkpoint=keeper.resume_point())

    if trainer.is_student and args.should_save:
        learn_words(model, *spread_sample(pairs, TOKENIZER_SAMPLE), inputs.parent)
    report = _report(task, trainer, packed) | finish_model(trainer, keeper, task, inputs.parent)
    if inputs.test:
        test_sources, test_references = inputs.test.columns()
        report["test"] = score(trainer.translate(test_sources), test_references)
    stage.finish(
        report, [*stage.folder.glob("checkpoint-*"), *stage.folder.glob(_NEW_TOKENIZER), keeper.best_folder]
    )
    trainer.accelerator.wait_for_everyone()
    return report


def _open_inputs(task: TranslationArguments) -> _Inputs:
    languages = task.source_lang, task.target_lang
    corpus = open_corpus(task.train_file or [], *languages)
    validation = open_corpus(task.validation_file or [], *languages)
    test = open_corpus(task.test_file, *languages) if task.test_file else None
    parent = next((Checkpoint(getattr(task, name)) for name in _PARENTS if getattr(task, name)), None)
    tokenizer = parent.folder if parent and not task.warm_start else None
    if name := task.tokenizer_name:
        tokenizer = Path(name) if Path(name).is_dir() else Checkpoint(name).folder
    return _Inputs(corpus, validation, test, parent, tokenizer)


def _open_stage(task: TranslationArguments, folder: str, options: dict[str, Any], inputs: _Inputs) -> Stage:
    """Inputs count by their content, wherever they lie."""
    corpora = {"train_file": inputs.corpus, "validation_file": inputs.validation, "test_file": inputs.test}
    identity = {name: value for name, value in options.items() if not name.startswith(_INCIDENTAL)}
    identity |= {name: corpus and corpus.fingerprint for name, corpus in corpora.items()}
    identity |= {name: inputs.parent.digest for name in _PARENTS if inputs.parent and getattr(task, name)}
    if task.tokenizer_name and inputs.tokenizer:
        identity["tokenizer_name"] = digest(sorted(inputs.tokenizer.glob("tokenizer*.json")))
    paths = [path for corpus in corpora.values() if corpus for path in corpus.paths]
    used: list[Any] = [*paths, *filter(None, [inputs.parent, inputs.tokenizer])]
    return Stage(folder, identity, PartialState(), task.overwrite_output_dir, used)


def _make_trainer(
    task: TranslationArguments,
    args: Any,
    model: Any,
    tokenizer: Any,
    packed: PackedCorpus,
    validation: Corpus,
) -> TranslationTrainer:
    # cuDNN plans attention anew for each shape, and token-budget batches have hundreds of shapes.
    torch.backends.cuda.enable_cudnn_sdp(False)
    if args.device.type == "cpu":
        reuse_freed_memory()
    trainer = TranslationTrainer(
        model=model,
        args=args,
        processing_class=tokenizer,
        data_collator=Unpacker(tokenizer.pad_token_id),
        train_dataset=packed.batches,
        eval_dataset=tuple(column[: task.max_eval_samples] for column in validation.columns()),
        skipped_pairs=sum(packed.skipped.values()),
        sample_vocabulary=task.batch_vocabulary,
    )
    if task.optimizer == "muon":
        adamw = {
            "lr": args.learning_rate,
            "betas": (args.adam_beta1, args.adam_beta2),
            "eps": args.adam_epsilon,
        }
        trainer.optimizer = Muon(model, args.weight_decay, args.bf16, **adamw)
    return trainer


def _report(task: TranslationArguments, trainer: TranslationTrainer, packed: PackedCorpus) -> dict[str, Any]:
    report = {
        "pairs": packed.pairs,
        "skipped": packed.skipped,
        "steps": trainer.state.global_step,
        "processes": trainer.args.world_size,
        "fine_tuned": bool(task.model_name_or_path),
    }
    if task.model_name_or_path and not Path(task.model_name_or_path).exists():
        report["base_model"] = task.model_name_or_path  # A Hub id; a folder's name is nobody else's business.
    return report


def _train_tokenizer(run_folder: Path, pairs: Any, vocab_size: int) -> Path:
    folder = run_folder / _NEW_TOKENIZER
    if not folder.exists():
        sources, targets = spread_sample(pairs, TOKENIZER_SAMPLE)
        with replacing(folder) as draft:
            train_tokenizer(sources + targets, vocab_size).save_pretrained(draft)
    return folder


def _pack(task: TranslationArguments, model: Any, tokenizer: Any, pairs: Any) -> PackedCorpus:
    student = model.config if isinstance(model, SynNATModel) else None
    limit = model.config.max_position_embeddings
    lengths = list(map(len, encode(tokenizer.backend_tokenizer, spread_sample(pairs, 50_000)[0])))
    # In a few large batches, a small corpus would get too few updates to teach anything.
    fitting_batch = int(np.clip(np.mean(lengths) * len(pairs) / _MIN_BATCHES, *_BATCH_TOKENS))
    marker_rate = task.marker_rate if student and MARKERS[0] in tokenizer.get_vocab() else 0
    packed = pack_corpus(
        pairs,
        tokenizer.backend_tokenizer,
        max_tokens=task.max_tokens or fitting_batch,
        max_lengths=(
            min(task.max_source_length or limit, limit),
            min(task.max_target_length or limit, limit),
        ),
        student=student,
        marker_rate=marker_rate,
    )
    if student:
        # On sources longer than it has often seen, a model leaves words out. `Translator` cuts those.
        least = student.max_segment_tokens if task.model_name_or_path else 24
        student.max_segment_tokens = max(least, int(np.quantile(lengths, 0.99)))
        if marker_rate or not task.model_name_or_path:
            student.markers = marker_rate > 0
    return packed
