"""Runs a command in which the second process fails at its third update."""

import os

from modeling_synnat.cli.main import main
from modeling_synnat.training.trainer import TranslationTrainer

compute_loss = TranslationTrainer.compute_loss


def fail_on_rank_one(self, *args, **kwargs):
    if os.environ["RANK"] == "1" and self.state.global_step == 2:
        raise OSError("The disk of rank 1 is full.")
    return compute_loss(self, *args, **kwargs)


TranslationTrainer.compute_loss = fail_on_rank_one
main()
