"""The model's own decoding as one ONNX graph, from `input_ids` to `Hypotheses`."""

import logging
import shutil
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils.logging import disable_progress_bar

from modeling_synnat.data.files import (
    PathLike,
    find_checkpoint,
    read_json,
    refuse_existing,
    replacing,
    write_json,
)
from modeling_synnat.data.spellings import SPELLINGS_FILE
from modeling_synnat.model.decoding import decode
from modeling_synnat.model.layers import DotProductAttention
from modeling_synnat.model.network import Network
from modeling_synnat.runtime.onnx_engine import GRAPH_FILE, cached_graph
from modeling_synnat.runtime.onnx_ops import FusedAttention, Int8Linear, TabulatedProjection
from modeling_synnat.runtime.settings import read_settings
from modeling_synnat.runtime.shortlist import SearchedVocabulary, load_shortlist
from modeling_synnat.runtime.torch_engine import load_network

logger = logging.getLogger(__name__)


class _Decoder(nn.Module):
    def __init__(self, network: Network, candidates: int) -> None:
        super().__init__()
        self.network, self.candidates = network, candidates

    def forward(self, input_ids: Tensor) -> tuple[Tensor, ...]:
        return tuple(decode(self.network, input_ids, None, self.candidates))


def export(model: PathLike, output_dir: PathLike, *, int8: bool = True, overwrite: bool = False) -> None:
    """Writes a folder that `Translator` runs without torch. Only an earlier export is ever overwritten."""
    folder, output = find_checkpoint(model), Path(output_dir)
    candidates = read_settings(folder).num_length_candidates
    refuse_existing(output, overwrite)
    names = {GRAPH_FILE, "config.json", "tokenizer.json", SPELLINGS_FILE}
    if output.exists() and {entry.name for entry in output.iterdir()} - names:
        raise FileExistsError(f"{output} holds more than an export, so it is not overwritten.")
    with replacing(output) as draft:
        draft.mkdir()
        shutil.copyfile(cached_graph(folder, candidates, int8), draft / GRAPH_FILE)
        for path in (folder / "tokenizer.json", *folder.glob(SPELLINGS_FILE)):
            shutil.copyfile(path, draft / path.name)
        write_json(
            draft / "config.json",
            {k: v for k, v in read_json(folder / "config.json").items() if k != "auto_map"},
        )
        if output.exists():
            shutil.rmtree(output)
    logger.info("Exported to %s.", output)


@torch.no_grad()
def export_graph(folder: Path, destination: Path, candidates: int, int8: bool) -> None:
    """With `int8`, the products are quantised and the checkpoint's shortlist, if it has one, is built in."""
    disable_progress_bar()
    network: Any = load_network(folder)
    config = network.config
    if head := network.neighbour_head:
        head.token = TabulatedProjection(head.token, network.vocabulary.weight)
    if int8:
        network.vocabulary = SearchedVocabulary(network.vocabulary, load_shortlist(folder), config.vocab_size)
        for name, (low, high) in _input_ranges(network).items():
            network.set_submodule(name, Int8Linear(network.get_submodule(name), low, high))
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
