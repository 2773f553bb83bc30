"""Checkpoints that survive a kill, and the mean of the best."""

import shutil
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from safetensors.torch import load_file, save_file
from transformers import TrainerCallback

from modeling_synnat.checkpoint.files import read_json, replacing, write_json

_COMPLETE = "complete.json"


class CheckpointKeeper(TrainerCallback):
    """Marks the Trainer's checkpoints once they are whole, and keeps the weights of the best validations."""

    def __init__(self, folder: Path, keep_best: int) -> None:
        self.folder, self.keep_best = folder, keep_best
        self.best_folder = folder / "best"
        self.processes = PartialState()

    def resume_point(self) -> str | None:
        """The newest whole checkpoint. Broken ones are removed, or rotation might keep them instead."""
        if self.processes.is_main_process:
            for checkpoint in self.folder.glob("checkpoint-*"):
                if not (checkpoint / _COMPLETE).exists():
                    shutil.rmtree(checkpoint)
        self.processes.wait_for_everyone()
        newest = max(
            self.folder.glob("checkpoint-*"), key=lambda path: int(path.name.split("-")[1]), default=None
        )
        if newest and (before := read_json(newest / _COMPLETE)["processes"]) != self.processes.num_processes:
            raise ValueError(f"{self.folder} was started on {before} processes: resume it on as many.")
        return str(newest) if newest else None

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        # Resumed from a checkpoint of the last step, the Trainer would take one step more.
        if state.global_step >= state.max_steps:
            control.should_save = False

    on_epoch_end = on_step_end

    def on_evaluate(self, args: Any, state: Any, control: Any, *, model: Any, **kwargs: Any) -> None:
        if state.is_world_process_zero and state.global_step in self._best_steps(state):
            with replacing(self._weights_file(state.global_step)) as draft:
                save_file({name: p.detach().cpu() for name, p in model.named_parameters()}, draft)

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.processes.wait_for_everyone()
        if state.is_world_process_zero:
            marker = self.folder / f"checkpoint-{state.global_step}" / _COMPLETE
            write_json(marker, {"processes": self.processes.num_processes})
            # Only now: a run resumed from the checkpoint before would still have needed them.
            needed = set(map(self._weights_file, self._best_steps(state)))
            for path in set(self.best_folder.glob("*.safetensors")) - needed:
                path.unlink()

    def _weights_file(self, step: int) -> Path:
        return self.best_folder / f"{step}.safetensors"

    def _best_steps(self, state: Any) -> list[int]:
        return list(validations(state))[: self.keep_best]

    @torch.no_grad()
    def load_mean(self, model: torch.nn.Module, state: Any, count: int) -> list[int]:
        """Sets `model` to the mean of the `count` best checkpoints, and returns their steps."""
        self.processes.wait_for_everyone()
        steps = self._best_steps(state)[:count]
        checkpoints = [load_file(self._weights_file(step)) for step in steps]
        for name, parameter in model.named_parameters():
            parameter.copy_(torch.stack([weights[name] for weights in checkpoints]).mean(0))
        return steps


def validations(state: Any) -> dict[int, float]:
    """Validation BLEU by step: the best first, and the later of equals."""
    scores = {entry["step"]: entry["eval_bleu"] for entry in state.log_history if "eval_bleu" in entry}
    return dict(sorted(scores.items(), key=lambda item: item[::-1], reverse=True))
