"""Every setting that is saved with the weights."""

from fractions import Fraction
from typing import Any, ClassVar, TypeVar

from transformers import PreTrainedConfig
from transformers.activations import ACT2FN

from .rules import FORMAT_VERSION, check_values

Length = TypeVar("Length")


class SynNATConfig(PreTrainedConfig):
    """One network in several variants. Size fields are named as in `MarianConfig`.

    | Variant    | `ctc` | `glance_ratio`, `final_glance_ratio` | `neighbour_head` |
    |------------|-------|--------------------------------------|------------------|
    | NAT        | False | 0, 0                                 | False            |
    | GLAT       | False | 0.5, 0.3                             | False            |
    | GLAT+CTC   | True  | 0.5, 0.3                             | False            |
    | SynNAT     | False | 0.5, 0.3                             | True             |
    | SynNAT+CTC | True  | 0.5, 0.3                             | True (default)   |

    Raises `ValueError` for a setting that cannot work.
    """

    model_type = "synnat"
    attribute_map: ClassVar[dict[str, str]] = {
        "num_attention_heads": "encoder_attention_heads",
        "hidden_size": "d_model",
        "num_hidden_layers": "encoder_layers",
    }
    _auto_class = "AutoConfig"

    vocab_size: int = 32000
    d_model: int = 512
    encoder_layers: int = 6
    encoder_ffn_dim: int = 2048
    encoder_attention_heads: int = 8
    decoder_layers: int = 6
    decoder_ffn_dim: int = 2048
    decoder_attention_heads: int = 8
    activation_function: str = "relu"
    max_position_embeddings: int = 256
    scale_embedding: bool = True
    init_std: float = 0.02
    pad_token_id: int = 0
    eos_token_id: int | None = None
    decoder_start_token_id: int | None = None  # Unused, but training scripts insist on it.
    is_encoder_decoder: bool = True

    ctc: bool = True
    upsample_ratio: float = 2.0
    folded_decoder: bool = False
    num_length_candidates: int = 1

    neighbour_head: bool = True
    neighbour_dim: int = None  # type: ignore[assignment]
    neighbour_candidates: int = None  # type: ignore[assignment]
    neighbour_window: int = None  # type: ignore[assignment]
    neighbour_coverage: float = None  # type: ignore[assignment]
    neighbour_lookahead: int = None  # type: ignore[assignment]

    dropout: float = 0.1
    attention_dropout: float = 0.0
    activation_dropout: float = 0.0
    label_smoothing: float = 0.1
    length_loss_weight: float = 0.1
    glance_ratio: float = 0.5
    final_glance_ratio: float = 0.3

    source_lang: str | None = None
    target_lang: str | None = None
    credits: str | None = None  # Here, so that they stay with every copy and fine-tuning of the weights.
    max_segment_tokens: int = 64
    markers: bool | None = None  # Whether it has learnt to carry protected spans. Formats 1 and 2 do not say.
    companions: dict[str, int] | None = None  # The size in bytes of each.
    shortlist_weights: str | None = None  # A fingerprint of the weights that the shortlist was checked with.
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        defaults = {
            # CTC has twice the slots, and gains nothing from more than four.
            "neighbour_candidates": 4 if self.ctc else 8,
            # Beside a folded decoder, a larger head would cost a tenth of the time and gain nothing.
            "neighbour_dim": 32 if self.folded_decoder else 64,
            "neighbour_window": 2 if self.folded_decoder else 3,
            # Format 1 always chose greedily, and coverage came with format 3.
            "neighbour_lookahead": 0 if self.ctc or self.format_version == 1 else 6,
            "neighbour_coverage": 2.0 if self.ctc and self.format_version not in (1, 2) else 0.0,
            "decoder_start_token_id": self.pad_token_id,
        }
        self.update({name: value for name, value in defaults.items() if getattr(self, name) is None})
        self.check()
        self.format_version = FORMAT_VERSION  # With all settings filled in, this is what saving writes.
        self.auto_map = {
            "AutoConfig": "configuration_synnat.SynNATConfig",
            "AutoModel": "modeling_synnat.SynNATModel",
            "AutoModelForSeq2SeqLM": "modeling_synnat.SynNATForConditionalGeneration",
        }
        self.custom_pipelines = {
            "translation": {
                "impl": "translation_pipeline.TranslationPipeline",
                "pt": ["AutoModelForSeq2SeqLM"],
            }
        }

    def check(self) -> None:
        check_values(vars(self))
        for name in ("encoder_attention_heads", "decoder_attention_heads"):
            self._require(
                name, self.d_model % getattr(self, name) == 0, f"a divisor of d_model={self.d_model}"
            )
        self._require("d_model", self.d_model % 2 == 0, "even")
        self._require("activation_function", self.activation_function in ACT2FN, "relu, gelu or swish")
        ratio = self.upsample_ratio
        if self.folded_decoder:
            self._require("folded_decoder", self.ctc, "false without CTC")
            self._require("upsample_ratio", ratio == int(ratio), "a whole number for a folded decoder")
        self._require("pad_token_id", self.pad_token_id in range(self.vocab_size), "an id of the vocabulary")
        self._require("num_length_candidates", not self.ctc or self.num_length_candidates == 1, "1 under CTC")
        self._require("neighbour_coverage", self.ctc or not self.neighbour_coverage, "0 without CTC")
        ahead = self.neighbour_lookahead
        allowed = ahead <= (0 if self.ctc else 64)
        self._require("neighbour_lookahead", allowed, "0 under CTC, and else an integer from 0 to 64")

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise ValueError(f"{name} is {getattr(self, name)!r}, but must be {expected}.")

    @property
    def blank_id(self) -> int:
        """The CTC blank lies past the tokenizer's ids, so that any tokenizer will do."""
        return self.vocab_size

    def slots_for(self, source_length: Length) -> Length:
        """The most decoder positions that a source of this length can get; under CTC, the exact number."""
        length: Any = source_length
        if not self.ctc:
            return 2 * length + 10
        # Integer arithmetic gives the same answer on ints, tensors and symbolic sizes.
        ratio = Fraction(self.upsample_ratio).limit_denominator(100)
        return (length * ratio.numerator + ratio.denominator - 1) // ratio.denominator
