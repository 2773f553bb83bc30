"""A teacher that ranks length candidates for `Translator`."""

import threading

import numpy as np
import torch

from modeling_synnat.data.files import PathLike
from modeling_synnat.model.npd import teacher_scores
from modeling_synnat.teacher.loading import load_autoregressive

# Candidates a forced pass: each holds a whole vocabulary's logits for every token.
_CANDIDATES_A_PASS = 256


class TeacherRanker:
    def __init__(self, teacher: PathLike, prefix: str, engine: str, threads: int | None) -> None:
        on_gpu = not engine.startswith("onnx") and torch.cuda.is_available()
        self.model, self.tokenizer = load_autoregressive(teacher, torch.device("cuda" if on_gpu else "cpu"))
        self.prefix = prefix
        self.lock = threading.Lock()  # Padding is a setting of the tokenizer, changed on each call.
        if threads:
            torch.set_num_threads(threads)

    def scores(self, sources: list[str], candidates: list[str]) -> np.ndarray:
        count = len(candidates) // len(sources)
        step = max(1, _CANDIDATES_A_PASS // count)
        prompts = [self.prefix + source for source in sources]
        with self.lock:
            parts = [
                teacher_scores(
                    self.model,
                    self.tokenizer,
                    prompts[i : i + step],
                    candidates[i * count : (i + step) * count],
                )
                for i in range(0, len(prompts), step)
            ]
        return torch.cat(parts).cpu().numpy()
