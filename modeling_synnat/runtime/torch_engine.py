"""The engines that run the model's own code: as it is, or replayed from CUDA graphs."""

import gc
import os
import threading
import weakref
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from modeling_synnat.data.batching import length_batches, pad
from modeling_synnat.model.decoding import Hypotheses, decode
from modeling_synnat.model.network import Network
from modeling_synnat.runtime.engine import Decoded
from modeling_synnat.runtime.hardware import has_gpu

_CPU_TOKENS, _GPU_TOKENS = 1024, 8192
# torch captures every CUDA graph on one stream, and no graph may be freed meanwhile.
_GPU_LOCK = threading.RLock()

if hasattr(os, "register_at_fork"):
    # A forked child has none of its parent's OpenMP threads, and would wait for them for ever.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class TorchEngine:
    """Eager fp32, on the GPU if there is one: the reference for the other engines."""

    def __init__(self, network: Network, candidates: int, batch_size: int | None) -> None:
        self.device = torch.device("cuda" if has_gpu() else "cpu")
        self.network, self.candidates, self.batch_size = network.to(self.device), candidates, batch_size

    @torch.inference_mode()
    def run(self, sources: list[list[int]]) -> list[Decoded]:
        max_tokens = (_CPU_TOKENS if self.device.type == "cpu" else _GPU_TOKENS) // self.candidates
        results = []
        for batch in length_batches(list(map(len, sources)), max_tokens, self.batch_size, equal=True):
            input_ids = torch.tensor([sources[index] for index in batch], device=self.device)
            tokens, scores = decode(self.network, input_ids, None, self.candidates)
            results.append((batch, tokens.cpu().numpy(), scores.cpu().numpy()))
        return results


def bucket(size: int, step: int) -> int:
    """`size` rounded up to a multiple of `step`, and to one of two sizes for each doubling."""
    step = max(step, 2 ** (size.bit_length() - 2) if size > 1 else 1)
    return -(-size // step) * step


def _decode_padded(network: Network, candidates: int, padded: Tensor) -> Hypotheses:
    """`padded` holds -1 for padding, since a source may contain any real id."""
    return decode(network, padded.clamp(min=0), padded >= 0, candidates, static_shapes=True)


class BucketedEngine:
    """Pads each batch to one of a few shapes, and decodes without looking at any value on the host."""

    def __init__(self, network: Network, candidates: int, batch_size: int | None) -> None:
        self.network, self.candidates, self.batch_size = network, candidates, batch_size

    def _launch(self, padded: Tensor) -> Hypotheses:
        return _decode_padded(self.network, self.candidates, padded)

    @torch.inference_mode()
    def run(self, sources: list[list[int]]) -> list[Decoded]:
        longest = self.network.config.max_position_embeddings
        widths = [min(bucket(len(source), 8), longest) for source in sources]
        batches = length_batches(widths, _GPU_TOKENS // self.candidates, self.batch_size, equal=True)
        launched = []
        with _GPU_LOCK:
            for batch in batches:
                rows = [sources[index] for index in batch]
                rows += rows[:1] * (bucket(len(rows), 1) - len(rows))
                launched.append(self._launch(torch.from_numpy(pad(rows, -1, widths[batch[0]]))))
            self._wait()
        return [
            (batch, tokens[: len(batch)].numpy(), scores[: len(batch)].numpy())
            for batch, (tokens, scores) in zip(batches, launched, strict=True)
        ]

    def _wait(self) -> None:
        """Returns once all launched results are on the host."""


class CudaGraphEngine(BucketedEngine):
    """Half precision, and one CUDA graph for each shape, captured when the shape first occurs."""

    def __init__(self, network: Network, candidates: int, batch_size: int | None) -> None:
        super().__init__(network.to("cuda", torch.float16), candidates, batch_size)
        self.graphs = GraphCache(partial(_decode_padded, self.network, candidates))

    def _launch(self, padded: Tensor) -> Hypotheses:
        return Hypotheses._make(x.to("cpu", non_blocking=True) for x in self.graphs(padded))

    def _wait(self) -> None:
        torch.cuda.current_stream().synchronize()


class GraphCache:
    """Calls `function` by replaying CUDA graphs. They share memory: read a result before the next call."""

    def __init__(self, function: Callable[[Tensor], tuple[Tensor, ...]]) -> None:
        self.function = function
        self.pool = torch.cuda.graph_pool_handle()
        self.captured: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor, tuple[Tensor, ...]]] = {}
        weakref.finalize(self, _free_graphs, self.captured)

    def _capture(self, argument: Tensor) -> None:
        graph, buffer, collecting = torch.cuda.CUDAGraph(), argument.cuda(), gc.isenabled()
        self.function(buffer)  # Libraries set themselves up on first use, which cannot be captured.
        gc.disable()  # A collection could free another engine's graphs.
        try:
            with _GPU_LOCK, torch.cuda.graph(graph, self.pool, capture_error_mode="thread_local"):
                results = self.function(buffer)
        finally:
            if collecting:
                gc.enable()
        self.captured[argument.shape] = graph, buffer, results

    def __call__(self, argument: Tensor) -> tuple[Tensor, ...]:
        if argument.shape not in self.captured:
            self._capture(argument)
        graph, buffer, results = self.captured[argument.shape]
        buffer.copy_(argument, non_blocking=True)
        graph.replay()
        return results


def _free_graphs(captured: dict) -> None:
    with _GPU_LOCK:
        captured.clear()
