"""SynNAT: translation of a whole sentence in one parallel pass.

Names load on first use, so that the CPU engine can start without torch.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from modeling_synnat.model.auto import SynNATConfig, SynNATForConditionalGeneration, SynNATModel
    from modeling_synnat.runtime.translator import Translator

__version__ = "0.2.0"
__all__ = ["DEFAULT_MODEL", "SynNATConfig", "SynNATForConditionalGeneration", "SynNATModel", "Translator"]

DEFAULT_MODEL = str(Path(__file__).parent / "pretrained" / "de_en")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "runtime.translator" if name == "Translator" else "model.auto"
    return getattr(import_module(f"{__name__}.{home}"), name)
