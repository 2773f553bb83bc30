"""Files that are made from a checkpoint once, such as its graph."""

import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from modeling_synnat.checkpoint.files import remove, replacing

MAX_BYTES = 2 * 2**30
# An entry's name starts with a digest. Anything else in the folder is someone else's.
_OURS = re.compile(r"\.?[0-9a-f]{24}[-.].*")


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The entry `name`, which `make` writes to the path it is given unless it is there already."""
    from filelock import FileLock
    from platformdirs import user_cache_path

    entry = Path(os.environ.get("SYNNAT_CACHE") or user_cache_path("synnat", appauthor=False)) / name
    if entry.exists():
        with suppress(OSError):
            os.utime(entry)  # The entries that were used longest ago go first.
        return entry
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=entry.parent).close()
    except OSError:
        entry = Path(_scratch().name) / name
    with FileLock(entry.with_name(".synnat.lock")):
        if not entry.exists():
            with replacing(entry) as draft:
                make(draft)
            _tidy(entry)
    return entry


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """Stands in, for the life of the process, for a cache that cannot be written."""
    return tempfile.TemporaryDirectory(prefix="synnat-")


def _tidy(newest: Path) -> None:
    """Under the lock, every draft is what a killed process left."""
    ours = [path for path in newest.parent.iterdir() if _OURS.fullmatch(path.name)]
    total = 0
    for path in sorted(ours, key=lambda path: path.stat().st_mtime, reverse=True):
        is_litter = path.suffix in (".draft", ".lock")
        total += 0 if is_litter else sum(part.stat().st_size for part in [path, *path.glob("*")])
        if is_litter or (total > MAX_BYTES and path != newest):
            remove(path)
