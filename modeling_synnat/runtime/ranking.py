"""A teacher that ranks length candidates for `Translator`."""

import threading

import torch

from modeling_synnat.checkpoint.files import PathLike
from modeling_synnat.data.batching import length_batches
from modeling_synnat.model.npd import teacher_scores
from modeling_synnat.runtime.hardware import has_gpu
from modeling_synnat.teacher.loading import load_autoregressive

# Characters of candidates in a forced pass: each token holds a whole vocabulary's logits.
_CPU_CHARACTERS, _GPU_CHARACTERS = 4_000, 32_000


class TeacherRanker:
    def __init__(self, teacher: PathLike, prefix: str, engine: str) -> None:
        on_gpu = not engine.startswith("onnx") and has_gpu()
        self.model, self.tokenizer = load_autoregressive(teacher, torch.device("cuda" if on_gpu else "cpu"))
        self.prefix, self.max_characters = prefix, _GPU_CHARACTERS if on_gpu else _CPU_CHARACTERS
        self.lock = threading.Lock()  # Padding is a setting of the tokenizer, changed on each call.

    def choose(self, sources: list[str], candidates: list[list[str]]) -> list[str]:
        """The best of each source's equally many candidates."""
        chosen = [""] * len(sources)
        sizes = [len(texts) * (1 + max(map(len, texts))) for texts in candidates]
        for batch in length_batches(sizes, self.max_characters):
            prompts = [self.prefix + sources[index] for index in batch]
            texts = [text for index in batch for text in candidates[index]]
            with self.lock:
                scores = teacher_scores(self.model, self.tokenizer, prompts, texts)
            for index, best in zip(batch, scores.argmax(1).tolist(), strict=True):
                chosen[index] = candidates[index][best]
        return chosen
