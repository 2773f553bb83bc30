"""The model's own decoding as one ONNX graph, from `input_ids` to `Hypotheses`."""

import logging
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils.logging import disable_progress_bar

from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.model.auto import load_weights
from modeling_synnat.model.decoding import decode
from modeling_synnat.model.layers import DotProductAttention, SelfAttention
from modeling_synnat.model.network import Network
from modeling_synnat.runtime.onnx_ops import (
    FusedAttention,
    Int8Linear,
    Int8SelfAttention,
    Int8Table,
    Quantiser,
)
from modeling_synnat.runtime.shortlist import SearchedVocabulary, Shortlist, Table, get_shortlist


class _Decoder(nn.Module):
    def __init__(self, network: Network, candidates: int) -> None:
        super().__init__()
        self.network, self.candidates = network, candidates

    def forward(self, input_ids: Tensor) -> tuple[Tensor, ...]:
        return tuple(decode(self.network, input_ids, None, self.candidates))


@torch.no_grad()
def export_graph(checkpoint: StudentCheckpoint, destination: Path, candidates: int, int8: bool) -> None:
    """With `int8`, the products are quantised and the checkpoint's shortlist, if it has one, is built in."""
    disable_progress_bar()
    model = load_weights(checkpoint).requires_grad_(False)
    network, config, shortlist = model.network, model.config, get_shortlist(model)
    if head := network.neighbour_head:
        head.token_table = Table.from_pretrained(head.token(network.vocabulary.weight))
    if int8:
        _quantise(network, shortlist)
    for name, module in list(network.named_modules()):
        if isinstance(module, DotProductAttention):
            network.set_submodule(name, FusedAttention(module.heads))

    dimensions = {
        0: torch.export.Dim.DYNAMIC if config.ctc else torch.export.Dim.STATIC,
        1: torch.export.Dim.DYNAMIC,
    }
    example = torch.ones(2 if config.ctc else 1, 5, dtype=torch.long)
    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Decoder(network, candidates).eval(),
            (example,),
            input_names=["input_ids"],
            output_names=["tokens", "scores"],
            dynamic_shapes=[dimensions],
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph:
        node.metadata_props.clear()  # Stack traces, with the paths of this installation.
    program.save(destination, external_data=False)


def _quantise(network: Any, shortlist: Shortlist | None) -> None:
    network.vocabulary = vocabulary = SearchedVocabulary(
        network.vocabulary, shortlist, network.config.vocab_size
    )
    for name, (low, high) in _input_ranges(network).items():
        network.set_submodule(name, Int8Linear(network.get_submodule(name), Quantiser(low, high)))
    network.set_submodule(
        "vocabulary.embeddings", Int8Table(vocabulary.weight, network.vocabulary.output.quantiser)
    )
    if head := network.neighbour_head:
        head.token_table = Int8Table(head.token_table.weight)
    for name, module in list(network.named_modules()):
        if isinstance(module, SelfAttention):
            network.set_submodule(name, Int8SelfAttention(module))


def _input_ranges(network: Network) -> dict[str, tuple[float, float]]:
    """The range, zero included, of each linear layer's input.

    Export has no text to go by, so the sources are seeded random tokens. Normalised states are
    about as large on those as on real sentences.
    """
    ranges: dict[str, tuple[float, float]] = {}
    names = {module: name for name, module in network.named_modules() if isinstance(module, nn.Linear)}

    def observe(module: Any, inputs: tuple[Tensor, ...]) -> None:
        low, high = ranges.get(names[module], (0.0, 0.0))
        ranges[names[module]] = min(low, inputs[0].min().item()), max(high, inputs[0].max().item())

    for module in names:
        module.register_forward_pre_hook(observe)
    config, generator = network.config, torch.Generator().manual_seed(0)
    for length in (3, 6, 12, 24):
        # Cubing favours low ids, which are the frequent tokens.
        ids = (torch.rand(192 // length, length, generator=generator) ** 3 * config.vocab_size).long()
        ids = ids[:, : config.max_position_embeddings]
        if config.eos_token_id is not None:
            ids[:, -1] = config.eos_token_id
        decode(network, ids, None)
    return ranges
