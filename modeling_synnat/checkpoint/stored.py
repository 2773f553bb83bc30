"""A stored model: where it lies, what kind it is, and what belongs to it."""

import hashlib
import json
from dataclasses import MISSING, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from modeling_synnat.checkpoint.files import PathLike, read_json
from modeling_synnat.checkpoint.stage import RECORD
from modeling_synnat.model.rules import COMPANIONS, check_values, companion_key, digest

CONFIG, TOKENIZER, GRAPH, CARD = "config.json", "tokenizer.json", "model.onnx", "README.md"
_WEIGHTS = "model*.safetensors"
# What a checkpoint needs in order to load: neither pickled weights nor code.
_DOWNLOADED = ["*.json", "*.safetensors", "*.spm", "*.model", "*.txt", GRAPH]
# A training folder holds more, such as settings with local paths. Only these may leave the machine.
_SHARED = [
    CONFIG,
    "generation_config.json",
    "tokenizer*.json",
    _WEIGHTS,
    "*.safetensors.index.json",
    *COMPANIONS,
]


class Checkpoint:
    """A model of any family, given as a folder or a Hub id. It can be passed wherever its folder can.

    Raises `OSError` or `ValueError`, with a message that names the cause, if there is no such model.
    """

    def __init__(self, name: PathLike) -> None:
        self.folder = Path(name) if Path(name).exists() else _download(str(name))
        if not (self.folder / CONFIG).is_file():
            raise FileNotFoundError(f"{name} is no checkpoint: it has no {CONFIG}.")
        self.config: dict[str, Any] = read_json(self.folder / CONFIG)
        if not isinstance(self.config, dict):
            raise ValueError(f"{self.folder / CONFIG} holds no settings.")
        self.weights = sorted(self.folder.glob(_WEIGHTS))
        self.is_export = not self.weights  # It has an ONNX graph in their place.
        if self.is_export and not (self.folder / GRAPH).is_file():
            raise FileNotFoundError(
                f"{name} has no model.safetensors, and pickled weights are not loaded. If you trust it, "
                "load it with Transformers and save model and tokenizer to a folder with save_pretrained."
            )
        self.is_student = self.config.get("model_type") == "synnat"
        self.languages = self.config.get("source_lang"), self.config.get("target_lang")

    def __fspath__(self) -> str:
        return str(self.folder)

    __str__ = __fspath__

    @cached_property
    def digest(self) -> str:
        """A fingerprint of everything that decides the model's output."""
        return digest(
            sorted([self.folder / CONFIG, *self.folder.glob(TOKENIZER), *self.folder.glob("*.safetensors")])
        )

    @property
    def shared_files(self) -> list[Path]:
        return [path for pattern in _SHARED for path in self.folder.glob(pattern)]

    @property
    def training_report(self) -> dict[str, Any]:
        return ((self.folder / RECORD).exists() and read_json(self.folder / RECORD).get("report")) or {}

    def companion(self, name: str) -> bytes | None:
        """One of `COMPANIONS`, from among the weights or else from its own file."""
        if self.config.get("companions") is None or self.is_export:
            return (self.folder / name).read_bytes() if (self.folder / name).is_file() else None
        key = f"companions.{companion_key(name)}"
        for path in self.weights:
            try:
                with safe_open(path, "numpy") as stored:
                    if key in stored.keys() and (content := stored.get_tensor(key)).any():  # noqa: SIM118
                        return content.tobytes()
            except SafetensorError as error:
                raise ValueError(f"The weights in {self} are damaged: {error}") from error
        return None

    def json_companion(self, name: str, default: Any) -> Any:
        content = self.companion(name)
        try:
            return default if content is None else json.loads(content)
        except ValueError as error:
            raise ValueError(f"{name} of {self} is not valid JSON: {error}") from error


class TeacherCheckpoint(Checkpoint):
    def __init__(self, name: PathLike) -> None:
        super().__init__(name)
        if self.is_student:
            raise ValueError(f"{name} is a SynNAT model, and a teacher must be autoregressive.")


@dataclass(frozen=True)
class Settings:
    """What translating needs from a student's config."""

    source_lang: str | None
    target_lang: str | None
    ctc: bool
    num_length_candidates: int
    vocab_size: int
    pad_token_id: int
    max_position_embeddings: int
    max_segment_tokens: int
    markers: bool | None = None  # Where it is not recorded, having them in the vocabulary must do.
    tokenizer_digest: str | None = None  # Recorded in exports, whose graph says nothing of its tokens.


class StudentCheckpoint(Checkpoint):
    """A SynNAT checkpoint or export."""

    def __init__(self, name: PathLike) -> None:
        super().__init__(name)
        if not self.is_student:
            raise ValueError(f'{name} is no SynNAT checkpoint: its model_type is not "synnat".')
        try:
            check_values(self.config)
        except ValueError as error:
            raise ValueError(f"{self.folder / CONFIG}: {error}") from error
        if missing := [
            f.name for f in fields(Settings) if f.name not in self.config and f.default is MISSING
        ]:
            raise ValueError(f"{self.folder / CONFIG} lacks {', '.join(missing)}.")
        if not (self.folder / TOKENIZER).is_file():
            raise FileNotFoundError(f"{name} has no {TOKENIZER}: save the tokenizer beside the model.")
        self.settings = Settings(**{f.name: self.config.get(f.name) for f in fields(Settings)})  # type: ignore[arg-type]

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """It neither pads nor truncates, and reads the spelling of a special token as text."""
        path, settings = self.folder / TOKENIZER, self.settings
        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises nothing more specific.
            raise ValueError(f"{path} cannot be read: {error}") from error
        fits = settings.pad_token_id < tokenizer.get_vocab_size() <= settings.vocab_size
        if not fits or (
            settings.tokenizer_digest and settings.tokenizer_digest != tokenizer_digest(tokenizer)
        ):
            raise ValueError(f"{path} is not the tokenizer that this model was made with.")
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        return tokenizer

    @property
    def own_graph(self) -> Path:
        """Where the folder may hold its int8 graph. Beside weights, the name ties it to their content."""
        return self.folder / (GRAPH if self.is_export else f"{self.digest}.onnx")


def tokenizer_digest(tokenizer: Tokenizer) -> str:
    tokens = [tokenizer.id_to_token(index) for index in range(tokenizer.get_vocab_size())]
    return hashlib.sha256(json.dumps(tokens).encode()).hexdigest()[:24]


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_DOWNLOADED, ignore_patterns="*/*"))
    except Exception as error:  # The client's errors share no base class.
        reason = str(error).strip().partition("\n")[0]
        raise FileNotFoundError(f"{name} is no folder, and no model on the Hub: {reason}") from error
