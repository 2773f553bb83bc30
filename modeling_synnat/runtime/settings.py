"""What translating needs from a checkpoint's config, read without Transformers."""

from dataclasses import dataclass, fields
from pathlib import Path

from modeling_synnat.data.files import read_json

# Importing these from the model would import torch; a test holds them equal to the model's.
READABLE_FORMAT = 3
MAX_CANDIDATES = 128


@dataclass(frozen=True)
class Settings:
    source_lang: str | None
    target_lang: str | None
    ctc: bool
    num_length_candidates: int
    pad_token_id: int
    max_position_embeddings: int
    max_segment_tokens: int

    def candidates(self, requested: int | None, has_teacher: bool, exported: bool) -> int:
        """The number of lengths to decode. Raises `ValueError` if the model cannot do as asked."""
        count = requested or self.num_length_candidates
        if self.ctc and (count > 1 or has_teacher):
            raise ValueError("This model uses CTC, so it has no length candidates to rank.")
        if count > MAX_CANDIDATES or (has_teacher and count < 2):
            raise ValueError(f"Ranking needs from 2 to {MAX_CANDIDATES} length candidates, not {count}.")
        if exported and count != self.num_length_candidates:
            raise ValueError(f"This export always decodes {self.num_length_candidates} length candidates.")
        return count


def read_settings(folder: Path) -> Settings:
    config = read_json(folder / "config.json")
    if not isinstance(config, dict) or config.get("model_type") != "synnat":
        raise ValueError(f'{folder} is no SynNAT checkpoint: its model_type is not "synnat".')
    if config.get("format_version", 0) > READABLE_FORMAT:
        raise ValueError(
            f"{folder} has format version {config['format_version']}: upgrade synnat to read it."
        )
    if missing := [field.name for field in fields(Settings) if field.name not in config]:
        raise ValueError(f"{folder / 'config.json'} lacks {', '.join(missing)}.")
    if not (folder / "tokenizer.json").is_file():
        raise FileNotFoundError(f"{folder} has no tokenizer.json: save the tokenizer beside the model.")
    return Settings(**{field.name: config[field.name] for field in fields(Settings)})
