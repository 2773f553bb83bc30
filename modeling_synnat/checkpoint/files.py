"""Reading settings, and writing results so that a kill never leaves half of one."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from error


def write_json(path: PathLike, value: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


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
        remove(draft)


def remove(path: Path) -> None:
    """A file or a whole folder, if there is one."""
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
