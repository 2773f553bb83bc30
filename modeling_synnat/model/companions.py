"""Data that is learnt with a model, such as its shortlist. It is kept as bytes among the weights, so that
whatever saves or uploads those takes it along."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import nn

from .configuration_synnat import SynNATConfig
from .rules import COMPANIONS, SHORTLIST, companion_key, digest


class Companions(nn.Module):
    def __init__(self, config: SynNATConfig) -> None:
        super().__init__()
        self.config = config
        for name, size in (config.companions or {}).items():
            self.register_buffer(companion_key(name), torch.zeros(size, dtype=torch.uint8))

    def get(self, name: str) -> bytes | None:
        """A model that was built from a config alone has only zeros here."""
        stored = getattr(self, companion_key(name), None)
        return stored.cpu().numpy().tobytes() if stored is not None and stored.any() else None

    def put(self, name: str, content: bytes | None) -> None:
        sizes = {other: size for other, size in (self.config.companions or {}).items() if other != name}
        self.config.companions = sizes | ({name: len(content)} if content else {})
        stored = torch.frombuffer(bytearray(content), dtype=torch.uint8) if content else None
        self.register_buffer(companion_key(name), stored)

    def get_shortlist(self, network: nn.Module) -> bytes | None:
        """`None` once the weights have been trained further: the list would keep their new words out."""
        return self.get(SHORTLIST) if self.config.shortlist_weights == _fingerprint(network) else None

    def put_shortlist(self, content: bytes | None, network: nn.Module) -> None:
        self.put(SHORTLIST, content)
        self.config.shortlist_weights = _fingerprint(network) if content else None

    def adopt_files(self, find: Callable[[str], str | None], network: nn.Module) -> None:
        """Takes in the files that formats 1 and 2 kept beside the weights."""
        for name in COMPANIONS:
            if (found := find(name)) is None:
                continue
            path = Path(found)
            if name != SHORTLIST:
                self.put(name, path.read_bytes())
            elif _shortlist_owner(path) == digest(sorted(path.parent.glob("model*.safetensors"))):
                self.put_shortlist(path.read_bytes(), network)


def _shortlist_owner(path: Path) -> str | None:
    try:
        with safe_open(path, "pt") as stored:
            return (stored.metadata() or {}).get("weights")
    except SafetensorError as error:
        raise ValueError(f"{path} is damaged: restore or delete it.") from error


def _fingerprint(network: nn.Module) -> str:
    """Of the weights' values in half precision, so that storing them in that does not count as a change."""
    total = hashlib.sha256()
    for _, parameter in sorted(network.named_parameters()):
        if not parameter.is_meta:
            total.update(parameter.detach().to("cpu", torch.float16).numpy().tobytes())
    return total.hexdigest()[:24]
