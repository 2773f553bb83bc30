"""The CPU engine: the exported graph under ONNX Runtime."""

import ctypes
import os
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from modeling_synnat.data.batching import length_batches
from modeling_synnat.runtime.engine import Decoded

# Larger batches push the activations out of a core's cache.
_MAX_TOKENS = 256

if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":
    onnxruntime.disable_telemetry_events()  # For Windows, and for a program that imported the library first.


class OnnxEngine:
    """A sentence's result never depends on its batch: batches have no padding, and int8 scales are fixed."""

    def __init__(self, graph: Path, threads: int, batch_size: int | None) -> None:
        # The file may leave the cache while this engine lives.
        self.graph, self.content, self.threads = graph, graph.read_bytes(), threads
        self.sessions: dict[int, onnxruntime.InferenceSession] = {}
        _ENGINES.add(self)
        inputs = self._session(threads).get_inputs()
        # A model that predicts lengths would pad its targets, so its graph takes one sentence.
        self.batch_size = 1 if inputs[0].shape[0] == 1 else batch_size

    def _session(self, threads: int) -> onnxruntime.InferenceSession:
        if threads not in self.sessions:
            self.sessions[threads] = self._open(threads)
        return self.sessions[threads]

    def _open(self, threads: int) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # It plans, and keeps, a layout for every input shape.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 3
        try:
            return onnxruntime.InferenceSession(
                self.content,
                options,
                providers=["CPUExecutionProvider"],
                # The fused kernel is not vectorised, and takes seven times as long as its two parts.
                disabled_optimizers=["SkipLayerNormFusion"],
            )
        except Exception as error:  # The library's errors share no base class.
            raise ValueError(f"{self.graph} is damaged: delete it, or export it again.") from error

    def run(self, sources: list[list[int]]) -> Iterator[Decoded]:
        """Yields each batch when it is done, so that the caller can work while the cores go on."""
        batches = length_batches(list(map(len, sources)), _MAX_TOKENS, self.batch_size, equal=True)
        shared_out = self.threads > 1 and len(batches) >= self.threads
        session = self._session(1 if shared_out else self.threads)

        def run_batch(batch: list[int]) -> Decoded:
            input_ids = np.array([sources[index] for index in batch], np.int64)
            tokens, scores = session.run(None, {"input_ids": input_ids})
            return batch, tokens, scores

        if not shared_out:
            yield from map(run_batch, batches)
            return
        # A batch a core beats all cores on each batch. The longest go first, so that cores finish together.
        with ThreadPoolExecutor(self.threads) as pool:
            yield from pool.map(run_batch, reversed(batches))


def _abandon_thread_pools() -> None:
    """A forked child has none of its parent's threads, and closing a session would wait for them for ever."""
    for engine in _ENGINES:
        if engine.threads > 1 and engine.threads in engine.sessions:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(engine.sessions.pop(engine.threads)))


_ENGINES: weakref.WeakSet[OnnxEngine] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_thread_pools)
