"""The network and its decoding. Flat and free of our other packages: it ships as Hub remote code."""

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM

from .configuration_synnat import SynNATConfig
from .modeling_synnat import SynNATForConditionalGeneration, SynNATModel

AutoConfig.register(SynNATConfig.model_type, SynNATConfig, exist_ok=True)
AutoModel.register(SynNATConfig, SynNATModel, exist_ok=True)
AutoModelForSeq2SeqLM.register(SynNATConfig, SynNATForConditionalGeneration, exist_ok=True)

__all__ = ["SynNATConfig", "SynNATForConditionalGeneration", "SynNATModel"]
