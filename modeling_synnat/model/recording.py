"""Hidden states and attention weights, recorded from outside so that the network need not pass them along."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from .layers import DotProductAttention
from .network import Network


@contextmanager
def recording(network: Network, hidden_states: bool, attentions: bool) -> Iterator[dict[str, Any]]:
    """Yields a dictionary that is filled on exit, under Transformers' names. Of several passes the last counts."""
    found: dict[str, dict[int, Tensor]] = {}

    def keep_states(
        name: str, index: int, layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor
    ) -> None:
        found.setdefault(name, {}).update({index: inputs[0], index + 1: output})

    def keep_weights(name: str, index: int, module: DotProductAttention, inputs: Any, output: Tensor) -> None:
        query, key, _, mask = inputs
        scores = (
            module.split_heads(query) @ module.split_heads(key).mT * (query.shape[2] / module.heads) ** -0.5
        )
        scores = scores if mask is None else scores.masked_fill(~mask[:, None, None], -torch.inf)
        found.setdefault(name, {})[index] = scores.softmax(3)

    outputs: dict[str, tuple[Tensor, ...]] = {}
    with ExitStack() as hooks:
        for side in ("encoder", "decoder") if hidden_states or attentions else ():
            for index, layer in enumerate(getattr(network, side)):
                if hidden_states:
                    hooks.enter_context(
                        layer.register_forward_hook(partial(keep_states, f"{side}_hidden_states", index))
                    )
                for part, name in (
                    ("self_attention", f"{side}_attentions"),
                    ("source_attention", "cross_attentions"),
                ):
                    if attentions and hasattr(layer, part):
                        attention = getattr(layer, part).attention
                        hooks.enter_context(
                            attention.register_forward_hook(partial(keep_weights, name, index))
                        )
        yield outputs
    outputs |= {name: tuple(by_layer.values()) for name, by_layer in found.items()}
