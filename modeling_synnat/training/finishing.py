"""From the last update to a checkpoint: average, tune on validation data, save."""

import logging
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file

from modeling_synnat.checkpoint.stored import CONFIG, Checkpoint
from modeling_synnat.data.spellings import learn_spellings, load_spellings
from modeling_synnat.data.word_table import learn_word_table
from modeling_synnat.evaluation.scores import bleu
from modeling_synnat.model.auto import load_weights
from modeling_synnat.model.rules import LEXICON, SPELLINGS
from modeling_synnat.runtime.lexicon import pack_lexicon
from modeling_synnat.runtime.shortlist import Shortlist, get_shortlist, set_shortlist
from modeling_synnat.training.arguments import TranslationArguments
from modeling_synnat.training.blank_penalty import fit_blank_penalty
from modeling_synnat.training.checkpoints import CheckpointKeeper, validations
from modeling_synnat.training.shortlisting import narrow_shortlist, widest_shortlist
from modeling_synnat.training.trainer import TranslationTrainer

# In a very short run the best few checkpoints include barely trained ones.
_MAX_AVERAGING_LOSS = 1.0

logger = logging.getLogger(__name__)


def learn_words(model: Any, sources: list[str], targets: list[str], parent: Checkpoint | None) -> None:
    """Gives a student what the text layer needs to know of its languages, on top of what its parent knew."""
    if parent and parent.languages != (model.config.source_lang, model.config.target_lang):
        parent = None
    model.companions.put(SPELLINGS, learn_spellings(sources, load_spellings(parent) if parent else []))
    inherited = parent.json_companion(LEXICON, {}) if parent else {}
    model.companions.put(LEXICON, pack_lexicon(learn_word_table(sources, targets), inherited))


def finish_model(
    trainer: TranslationTrainer,
    keeper: CheckpointKeeper,
    task: TranslationArguments,
    parent: Checkpoint | None,
) -> dict[str, Any]:
    """Leaves the final model in the trainer and in the keeper's folder, and reports what was chosen."""
    model, (sources, references) = trainer.model, trainer.eval_dataset
    translate, shortlist = partial(trainer.translate, sources), None
    report, outputs = _average(trainer, keeper)
    if trainer.is_student and model.config.ctc:
        report["blank_penalty"], outputs = fit_blank_penalty(model.network, translate, outputs, references)
        logger.info("A blank penalty of %g, against dropped words, validates best.", report["blank_penalty"])
    report |= {"validation_bleu": bleu(outputs, references), "validation_lines": len(sources)}
    if trainer.is_student and (widest := _widest_shortlist(trainer, task, parent)):
        shortlist = narrow_shortlist(widest, model.network, translate, outputs, references)
        report["shortlist_width"] = shortlist and shortlist.table.shape[1]
    if trainer.args.should_save:
        if trainer.is_student:
            set_shortlist(model, shortlist)
        model.save_pretrained(keeper.folder)
        trainer.processing_class.save_pretrained(keeper.folder)
        for path in Checkpoint(keeper.folder).weights:
            if task.store_fp16:
                _halve(path)
            shutil.copymode(keeper.folder / CONFIG, path)  # They are written for their owner alone.
        logger.info("Saved %s; validation BLEU %.2f.", keeper.folder, report["validation_bleu"])
    return report


def _widest_shortlist(
    trainer: TranslationTrainer, task: TranslationArguments, parent: Checkpoint | None
) -> Shortlist | None:
    if not task.model_name_or_path:
        return widest_shortlist(trainer.train_dataset, trainer.model.config.vocab_size)
    # A list learnt from a small corpus would cost the model the rest of its vocabulary, and the old
    # list lacks whatever words a new domain brings.
    return get_shortlist(load_weights(parent)) if parent and task.keep_shortlist else None


def _halve(path: Path) -> None:
    """The config still says float32, which is what the weights are loaded as."""
    halved = {name: x.half() if x.is_floating_point() else x for name, x in load_file(path).items()}
    save_file(halved, path, {"format": "pt"})


def _average(trainer: TranslationTrainer, keeper: CheckpointKeeper) -> tuple[dict[str, Any], list[str]]:
    """Loads the final weights. Returns how they were chosen, and their translation of the validation set."""
    state, (sources, references) = trainer.state, trainer.eval_dataset
    if state.global_step not in validations(state):
        trainer.evaluate()
    scores = validations(state)
    steps = keeper.load_mean(trainer.model, state, keeper.keep_best)
    outputs = trainer.translate(sources)
    if (mean_bleu := bleu(outputs, references)) < scores[steps[0]] - _MAX_AVERAGING_LOSS:
        logger.info("The mean scores only %.2f BLEU, so the best checkpoint is kept alone.", mean_bleu)
        steps = keeper.load_mean(trainer.model, state, 1)
        outputs = trainer.translate(sources)
    by_step = {str(step): round(scores[step], 2) for step in sorted(scores)}
    return {"averaged_steps": sorted(steps), "validations": by_step}, outputs
