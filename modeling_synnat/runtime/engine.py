"""What `Student` needs of an engine."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

ENGINES = ("auto", "onnx", "onnx-fp32", "torch", "cuda")

# The indices of some sources, then their `Hypotheses`: tokens and scores.
Decoded = tuple[list[int], np.ndarray, np.ndarray]


class Engine(Protocol):
    def run(self, sources: list[list[int]]) -> Iterable[Decoded]:
        """Decodes every source once, in batches of the engine's choosing. Safe to call from several threads."""
        ...
