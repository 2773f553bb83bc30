"""What holds for every stored model. Needs neither torch nor Transformers, so that the CPU engine shares it."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

FORMAT_VERSION = 3
# Length classes are offsets from the source's length, from -MAX_OFFSET to MAX_OFFSET - 1.
MAX_OFFSET = 128
# Data that is learnt with a model. Format 3 keeps it among the weights; earlier formats and exports, in these files.
COMPANIONS = SHORTLIST, SPELLINGS, LEXICON = "shortlist.safetensors", "spellings.json", "lexicon.json"

_KINDS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "an integer of at least 1": (
        lambda value: type(value) is int and value >= 1,
        "format_version vocab_size d_model encoder_layers encoder_ffn_dim encoder_attention_heads decoder_layers "
        "decoder_ffn_dim decoder_attention_heads max_position_embeddings max_segment_tokens neighbour_dim "
        "neighbour_candidates neighbour_window num_length_candidates",
    ),
    "an integer of at least 0": (
        lambda value: type(value) is int and value >= 0,
        "pad_token_id neighbour_lookahead",
    ),
    "a number in [0, 1)": (
        lambda value: isinstance(value, int | float) and 0 <= value < 1,
        "dropout attention_dropout activation_dropout label_smoothing glance_ratio final_glance_ratio",
    ),
    "from 0 to 10": (lambda value: isinstance(value, int | float) and 0 <= value <= 10, "neighbour_coverage"),
    "from 1 to 8": (lambda value: isinstance(value, int | float) and 1 <= value <= 8, "upsample_ratio"),
    "true or false": (lambda value: isinstance(value, bool), "ctc folded_decoder neighbour_head"),
    "true, false or null": (lambda value: isinstance(value, bool | None), "markers"),
    "text or null": (lambda value: isinstance(value, str | None), "source_lang target_lang credits"),
}


def check_values(settings: Mapping[str, Any]) -> None:
    """Raises `ValueError` for a newer format, and for a setting of the wrong kind."""
    version = settings.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(
            f"This checkpoint has format version {version}, and this release reads up to {FORMAT_VERSION}: "
            "upgrade synnat."
        )
    for expected, (holds, names) in _KINDS.items():
        for name in names.split():
            if name in settings and not holds(settings[name]):
                raise ValueError(f"{name} is {settings[name]!r}, but must be {expected}.")


def check_candidates(count: int, ctc: bool, has_teacher: bool) -> None:
    """Raises `ValueError` unless a model can decode `count` lengths, for a teacher to rank if there is one."""
    if ctc and (count != 1 or has_teacher):
        raise ValueError(
            "This model uses CTC; length candidates and a ranking teacher need a model without CTC."
        )
    if not 1 + has_teacher <= count <= MAX_OFFSET:
        raise ValueError(
            f"num_length_candidates is {count}, but must be from {1 + has_teacher} to {MAX_OFFSET}."
        )


def companion_key(name: str) -> str:
    """The name of a companion's buffer, which may hold no dot."""
    return name.replace(".", "_")


def digest(paths: Iterable[str | os.PathLike[str]]) -> str:
    """A fingerprint of the files' contents."""
    total = hashlib.sha256()
    for path in paths:
        with open(path, "rb") as stream:
            total.update(hashlib.file_digest(stream, "sha256").digest())
    return total.hexdigest()[:24]
