"""A new model's first weights, from a Marian teacher or from a SynNAT checkpoint of the same width."""

from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import MarianMTModel

from modeling_synnat.model.network import Network

_ENCODER_MODULES = {
    "self_attention.residual.projection": ["self_attn.out_proj"],
    "self_attention.query_key_value": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "self_attention.residual.norm": ["self_attn_layer_norm"],
    "feed_forward.expand": ["fc1"],
    "feed_forward.residual.projection": ["fc2"],
    "feed_forward.residual.norm": ["final_layer_norm"],
}


@torch.no_grad()
def copy_encoder(teacher: MarianMTModel, student: Any) -> None:
    """Copies the embeddings and as many of the lower encoder layers as both have."""
    embeddings = teacher.get_input_embeddings().weight
    student.get_input_embeddings().weight[: len(embeddings)] = embeddings
    layers = teacher.model.encoder.layers
    if isinstance(student, MarianMTModel):
        for theirs, ours in zip(layers, student.model.encoder.layers, strict=False):
            ours.load_state_dict(theirs.state_dict())
        return
    for theirs, ours in zip(layers, student.network.encoder, strict=False):
        for name, parts in _ENCODER_MODULES.items():
            for kind in ("weight", "bias"):
                fused = torch.cat([theirs.get_parameter(f"{part}.{kind}") for part in parts])
                ours.get_parameter(f"{name}.{kind}").copy_(fused)


@torch.no_grad()
def copy_network(parent: Network, parent_tokenizer: Tokenizer, child: Network, tokenizer: Tokenizer) -> None:
    """Copies whatever has a counterpart. The rest of `child` keeps its fresh weights."""
    _copy_vocabulary(parent, parent_tokenizer, child, tokenizer)
    if child.config.folded_decoder:
        # Its layers are all of one kind, so the border between encoder and decoder may move.
        stacks = [([*parent.encoder, *parent.decoder], [*child.encoder, *child.decoder])]
    else:
        stacks = [([*parent.encoder], [*child.encoder]), ([*parent.decoder], [*child.decoder])]
    for theirs, ours in stacks:
        for index, layer in zip(_spread(len(theirs), len(ours)), ours, strict=True):
            _copy_module(theirs[index], layer)
    if parent.source_keys_values is not None and child.source_keys_values is not None:
        depth = len(parent.decoder)
        for name, parameter in child.source_keys_values.named_parameters():
            by_layer = parent.source_keys_values.get_parameter(name).unflatten(0, (depth, -1))
            parameter.copy_(by_layer[_spread(depth, len(child.decoder))].flatten(0, 1))
    for name in ("folding", "length_predictor", "neighbour_head"):
        if getattr(parent, name) is not None and getattr(child, name) is not None:
            _copy_module(getattr(parent, name), getattr(child, name))


def _spread(available: int, wanted: int) -> list[int]:
    """Evenly spaced layers, from the first to the last."""
    return np.linspace(0, available - 1, wanted).round().astype(int).tolist()


def _copy_module(parent: nn.Module, child: nn.Module) -> None:
    """Where sizes differ, as those of feed-forward layers may, the leading part is copied."""
    theirs = dict(parent.named_parameters())
    for name, parameter in child.named_parameters():
        if name in theirs:
            shared = tuple(map(slice, map(min, parameter.shape, theirs[name].shape)))
            parameter[shared] = theirs[name][shared]


def _copy_vocabulary(
    parent: Network, parent_tokenizer: Tokenizer, child: Network, tokenizer: Tokenizer
) -> None:
    known = parent_tokenizer.get_vocab()
    pieces = {
        index: [known[token]]
        if token in known
        else [piece.id for piece in parent_tokenizer.model.tokenize(token)]
        for token, index in tokenizer.get_vocab().items()
    }
    if parent.config.ctc and child.config.ctc:
        pieces[child.config.blank_id] = [parent.config.blank_id]
    for index, ids in pieces.items():
        embeddings: Tensor = parent.vocabulary.weight[ids]
        # Unrelated vectors add up to the root of their number, and a word is no likelier than its rarest piece.
        child.vocabulary.weight[index] = embeddings.sum(0) / len(ids) ** 0.5
        child.vocabulary.bias[index] = parent.vocabulary.bias[ids].min()
