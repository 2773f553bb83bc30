"""What `Translator` needs of an engine, and the choice among them."""

import ctypes
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import numpy as np

from modeling_synnat.data.files import is_export

ENGINES = ("auto", "onnx", "onnx-fp32", "torch", "cuda")

# The indices of some sources, then their `Hypotheses`: tokens and scores.
Decoded = tuple[list[int], np.ndarray, np.ndarray]


class Engine(Protocol):
    def decode(self, sources: list[list[int]]) -> Iterable[Decoded]:
        """Decodes every source once, in batches of the engine's choosing. Safe to call from several threads."""
        ...


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def resolve_engine(name: str, folder: Path) -> str:
    if name not in ENGINES:
        raise ValueError(f"Unknown engine {name!r}; choose from {', '.join(ENGINES)}.")
    if is_export(folder):
        if name not in ("auto", "onnx"):
            raise ValueError(f"{folder} is an export, which only the onnx engine runs.")
        return "onnx"
    if name == "cuda" and not _has_gpu():
        raise ValueError("The cuda engine needs an NVIDIA GPU and a CUDA build of torch.")
    return name if name != "auto" else "cuda" if _has_gpu() else "onnx"


def _has_gpu() -> bool:
    try:
        # Asking torch first would cost a machine without a GPU several seconds.
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


def load_engine(
    name: str, folder: Path, candidates: int, threads: int | None, batch_size: int | None
) -> Engine:
    if name.startswith("onnx"):
        from modeling_synnat.runtime.onnx_engine import OnnxEngine, cached_graph

        graph = cached_graph(folder, candidates, int8=name == "onnx")
        return OnnxEngine(graph, threads or available_cores(), batch_size)

    from modeling_synnat.runtime.torch_engine import CudaGraphEngine, TorchEngine, load_network

    kind = CudaGraphEngine if name == "cuda" else TorchEngine
    return kind(load_network(folder), candidates, threads, batch_size)
