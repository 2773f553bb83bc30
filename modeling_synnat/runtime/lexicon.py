"""The word table stored beside a model, which the text layer aligns words with."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from modeling_synnat.data.files import read_json, write_json

LEXICON_FILE = "lexicon.json"


def save_lexicon(table: Mapping[str, Mapping[str, float]], folder: Path) -> None:
    """Each source word gets one string of target words and percentages, which loads far faster than a map."""
    rows = {
        word: " ".join(f"{other} {100 * strength:.0f}" for other, strength in row.items())
        for word, row in sorted(table.items())
    }
    write_json(folder / LEXICON_FILE, rows)


class StoredLexicon:
    """Reads the file on first use. A model without one has an empty lexicon."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / LEXICON_FILE

    @cached_property
    def _rows(self) -> dict[str, str]:
        return read_json(self._path) if self._path.is_file() else {}

    @cached_property
    def _target_words(self) -> frozenset[str]:
        return frozenset(" ".join(self._rows.values()).split()[::2])

    def translations(self, word: str) -> dict[str, float]:
        fields = self._rows.get(word, "").split()
        return {other: int(percent) / 100 for other, percent in zip(fields[::2], fields[1::2], strict=True)}

    def is_target_word(self, word: str) -> bool:
        return word in self._target_words
