"""Finding checkpoints, and writing results so that a kill never leaves half of one."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]

# What a checkpoint needs in order to load: neither pickled weights nor code.
_CHECKPOINT_FILES = ["*.json", "*.safetensors", "*.spm", "*.model", "*.txt", "model.onnx"]


def find_checkpoint(name: PathLike) -> Path:
    """The local folder of a checkpoint that is given as a folder or as a Hub id."""
    folder = Path(name)
    if not folder.exists():
        from huggingface_hub import snapshot_download

        try:
            folder = Path(
                snapshot_download(str(name), allow_patterns=_CHECKPOINT_FILES, ignore_patterns="*/*")
            )
        except Exception as error:  # The client's errors share no base class.
            reason = str(error).strip().partition("\n")[0]
            raise FileNotFoundError(f"{name} is no folder, and no model on the Hub: {reason}") from error
    if not (folder / "config.json").is_file():
        raise FileNotFoundError(f"{name} is no checkpoint: it has no config.json.")
    if is_export(folder) and not (folder / "model.onnx").is_file():
        raise FileNotFoundError(
            f"{name} has no model.safetensors, and pickled weights are not loaded. If you trust it, "
            "load it with Transformers and save model and tokenizer to a folder with save_pretrained."
        )
    return folder


def is_export(folder: Path) -> bool:
    """Whether a checkpoint folder has an ONNX graph in place of weights."""
    return not any(folder.glob("model*.safetensors"))


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from error


def write_json(path: PathLike, value: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def digest(paths: Iterable[PathLike]) -> str:
    """A fingerprint of the files' contents."""
    total = hashlib.sha256()
    for path in paths:
        with open(path, "rb") as stream:
            total.update(hashlib.file_digest(stream, "sha256").digest())
    return total.hexdigest()[:24]


def checkpoint_digest(folder: Path) -> str:
    return digest(
        sorted([folder / "config.json", *folder.glob("tokenizer.json"), *folder.glob("*.safetensors")])
    )


def refuse_existing(path: PathLike, overwrite: bool) -> None:
    target = Path(path)
    if not overwrite and target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise FileExistsError(f"{path} already exists; choose another name, or add --overwrite.")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a free name beside `path`. The file or folder made there becomes `path` in one step."""
    target = Path(path).absolute()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}.draft")
    try:
        yield draft
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)
