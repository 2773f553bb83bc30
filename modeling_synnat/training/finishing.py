"""From the last update to a checkpoint: average, tune on validation data, save."""

import logging
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file

from modeling_synnat.evaluation.scores import bleu
from modeling_synnat.runtime.shortlist import save_shortlist
from modeling_synnat.training.arguments import TranslationArguments
from modeling_synnat.training.blank_penalty import fit_blank_penalty
from modeling_synnat.training.checkpoints import CheckpointKeeper, validations
from modeling_synnat.training.shortlisting import fit_shortlist
from modeling_synnat.training.trainer import TranslationTrainer

# In a very short run the best few checkpoints include barely trained ones.
_MAX_AVERAGING_LOSS = 1.0

logger = logging.getLogger(__name__)


def finish_model(
    trainer: TranslationTrainer, keeper: CheckpointKeeper, task: TranslationArguments
) -> dict[str, Any]:
    """Leaves the final model in the trainer and in the keeper's folder, and reports what was chosen."""
    model, (sources, references) = trainer.model, trainer.eval_dataset
    report, shortlist = _average(trainer, keeper), None
    if trainer.is_student and model.config.ctc:
        report["blank_penalty"], report["validation_bleu"] = fit_blank_penalty(
            model.network, lambda: bleu(trainer.translate(sources), references)
        )
    # A list learnt from a small fine-tuning corpus would cost the model the rest of its vocabulary.
    if trainer.is_student and not task.model_name_or_path:
        shortlist = fit_shortlist(
            model.network, trainer.train_dataset, lambda: trainer.translate(sources), references
        )
        report["shortlist_width"] = shortlist and shortlist.table.shape[1]
    if trainer.args.should_save:
        model.save_pretrained(keeper.folder)
        trainer.processing_class.save_pretrained(keeper.folder)
        if task.store_fp16:
            _halve(keeper.folder)
        if shortlist:
            save_shortlist(shortlist, keeper.folder)
        logger.info("Saved %s; validation BLEU %.2f.", keeper.folder, report["validation_bleu"])
    return report


def _halve(folder: Path) -> None:
    """The config still says float32, which is what the weights are loaded as."""
    for path in folder.glob("model*.safetensors"):
        halved = {name: weight.half() for name, weight in load_file(path).items()}
        save_file(halved, path, {"format": "pt"})


def _average(trainer: TranslationTrainer, keeper: CheckpointKeeper) -> dict[str, Any]:
    state, (sources, references) = trainer.state, trainer.eval_dataset
    if state.global_step not in validations(state):
        trainer.evaluate()
    scores = validations(state)
    steps = keeper.load_mean(trainer.model, state, keeper.keep_best)
    validation_bleu = bleu(trainer.translate(sources), references)
    if validation_bleu < scores[steps[0]] - _MAX_AVERAGING_LOSS:
        logger.info("The mean scores only %.2f BLEU, so the best checkpoint is kept alone.", validation_bleu)
        steps = keeper.load_mean(trainer.model, state, 1)
        validation_bleu = scores[steps[0]]
    return {
        "validation_bleu": validation_bleu,
        "validation_lines": len(sources),
        "averaged_steps": sorted(steps),
        "validations": {str(step): round(scores[step], 2) for step in sorted(scores)},
    }
