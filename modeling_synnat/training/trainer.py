"""The Trainer for students and Marian teachers alike."""

import time
from collections import defaultdict
from contextlib import nullcontext
from typing import Any

import torch
from accelerate.utils import gather_object
from torch import Tensor
from transformers import Trainer, TrainerCallback

from modeling_synnat.evaluation.scores import bleu
from modeling_synnat.model.auto import SynNATModel
from modeling_synnat.model.targets import IGNORED_LABEL
from modeling_synnat.teacher.backends import TransformersTeacher
from modeling_synnat.teacher.marian import prepare_for_training
from modeling_synnat.teacher.teacher import TeacherOptions
from modeling_synnat.training.sampling import VocabularySampler


class GlancingSchedule(TrainerCallback):
    """Lowers the glance ratio linearly over the run. It follows the step, so resuming restores it."""

    def on_step_begin(
        self, args: Any, state: Any, control: Any, *, model: SynNATModel, **kwargs: Any
    ) -> None:
        first, last = model.config.glance_ratio, model.config.final_glance_ratio
        model.glance_ratio = first + (min(first, last) - first) * state.global_step / state.max_steps


class TranslationTrainer(Trainer):
    """Logs each loss term, and validates by the BLEU of real decoding.

    `eval_dataset` is a pair of lists, sources and references. `skipped_pairs` is only logged.
    """

    def __init__(self, *, skipped_pairs: int, sample_vocabulary: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.model_accepts_loss_kwargs = True
        self.skipped_pairs = skipped_pairs
        self.is_student = isinstance(self.model, SynNATModel)
        if self.is_student:
            self.add_callback(GlancingSchedule())
        else:
            prepare_for_training(self.model)
        self.vocabulary_sampler = VocabularySampler(self.train_dataset, self.model, sample_vocabulary)
        self._sums: dict[str, Any] = defaultdict(int)
        self._summed_since = time.perf_counter()

    def compute_loss(
        self,
        model: Any,
        inputs: dict[str, Tensor],
        return_outputs: bool = False,
        num_items_in_batch: Any = None,
    ) -> Tensor:
        step = self.state.global_step
        scored = self.vocabulary_sampler.draw(inputs["labels"], self.args.seed, step, self.state.max_steps)
        outputs = model(**inputs, num_items_in_batch=num_items_in_batch, batch_vocabulary=scored)
        for name in outputs:
            if name.endswith("_loss"):
                self._sums[name] += outputs[name].detach() * num_items_in_batch
        self._sums["tokens"] += (inputs["labels"] != IGNORED_LABEL).sum()
        # The token count covers all processes, and their gradients are then averaged.
        return outputs["loss"] * self.accelerator.num_processes

    def floating_point_ops(self, inputs: dict[str, Tensor]) -> int:
        """The stock estimate walks all modules at every step, and does not describe glancing."""
        return 0

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs and self._sums:
            sums = {name: self.accelerator.reduce(value, "sum").item() for name, value in self._sums.items()}
            tokens, now = sums.pop("tokens"), time.perf_counter()
            logs |= {name: total / tokens for name, total in sums.items()}
            logs |= {
                "tokens_per_second": tokens / (now - self._summed_since),
                "skipped_pairs": self.skipped_pairs,
            }
            if self.is_student:
                logs["glance_ratio"] = self.model.glance_ratio
            self._sums.clear()
            self._summed_since = now
        super().log(logs, start_time)

    @torch.no_grad()
    def translate(self, sources: list[str]) -> list[str]:
        """Each process translates its own share, so no line is padded in or scored twice."""
        ranks, rank = self.accelerator.num_processes, self.accelerator.process_index
        self.model.eval()
        translator = TransformersTeacher(self.model, self.processing_class, TeacherOptions())
        # Students decode in one pass, so they can afford the precision that they are used in.
        with nullcontext() if self.is_student else self.accelerator.autocast():
            shares = gather_object([translator.translate(sources[rank::ranks])])
        return [shares[index % ranks][index // ranks] for index in range(len(sources))]

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        started = time.perf_counter()
        sources, references = self.eval_dataset
        metrics = {"eval_bleu": bleu(self.translate(sources), references), "eval_samples": len(sources)}
        self.log(metrics)
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        self._summed_since += time.perf_counter() - started
        return metrics
