"""The CPU engine: the exported graph under ONNX Runtime. Imports torch only to fill the export cache."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime

from modeling_synnat.data.batching import length_batches
from modeling_synnat.data.files import checkpoint_digest, digest, is_export, replacing
from modeling_synnat.runtime.engine import Decoded

GRAPH_FILE = "model.onnx"
# Larger batches push the activations out of a core's cache.
_MAX_TOKENS = 256
_PACKAGE = Path(__file__).parent.parent

logger = logging.getLogger(__name__)


def cached_graph(folder: Path, candidates: int, int8: bool) -> Path:
    """The graph of the checkpoint in `folder`, exported on first use. An export brings its own."""
    if is_export(folder):
        return folder / GRAPH_FILE
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = Path(os.environ.get("SYNNAT_CACHE") or home / "synnat")
    # The code is part of the key, so that an upgrade never runs an older release's graph.
    exporter = [_PACKAGE / "runtime" / name for name in ("export.py", "onnx_ops.py", "shortlist.py")]
    code = digest([*sorted(_PACKAGE.glob("model/*.py")), *exporter])[:8]
    graph = cache / f"{checkpoint_digest(folder)}-{code}-{candidates}-{'int8' if int8 else 'fp32'}.onnx"
    if not graph.exists():
        from filelock import FileLock

        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(graph.with_suffix(".lock")):
            if not graph.exists():
                logger.info("Preparing this model for the CPU; this happens once.")
                from modeling_synnat.runtime.export import export_graph

                with replacing(graph) as draft:
                    export_graph(folder, draft, candidates, int8)
    return graph


class OnnxEngine:
    """A sentence's result never depends on its batch: batches have no padding, and int8 scales are fixed."""

    def __init__(self, graph: Path, threads: int, batch_size: int | None) -> None:
        self.graph, self.threads = graph, threads
        self.session = self._open(threads)
        # A model that predicts lengths would pad its targets, so its graph takes one sentence.
        self.batch_size = 1 if self.session.get_inputs()[0].shape[0] == 1 else batch_size

    def _open(self, threads: int) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # It plans, and keeps, a layout for every input shape.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 3
        try:
            return onnxruntime.InferenceSession(
                self.graph,
                options,
                providers=["CPUExecutionProvider"],
                # The fused kernel is not vectorised, and takes seven times as long as its two parts.
                disabled_optimizers=["SkipLayerNormFusion"],
            )
        except onnxruntime.capi.onnxruntime_pybind11_state.InvalidProtobuf as error:
            raise ValueError(f"{self.graph} is damaged: delete it, or export it again.") from error

    @cached_property
    def _one_thread_session(self) -> onnxruntime.InferenceSession:
        return self._open(1)

    def decode(self, sources: list[list[int]]) -> list[Decoded]:
        batches = length_batches(list(map(len, sources)), _MAX_TOKENS, self.batch_size, equal=True)
        shared_out = self.threads > 1 and len(batches) >= self.threads
        session = self._one_thread_session if shared_out else self.session

        def run(batch: list[int]) -> Decoded:
            input_ids = np.array([sources[index] for index in batch], np.int64)
            tokens, scores = session.run(None, {"input_ids": input_ids})
            return batch, tokens, scores

        if not shared_out:
            return list(map(run, batches))
        # A batch a core beats all cores on each batch. The longest go first, so that cores finish together.
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(run, reversed(batches)))
