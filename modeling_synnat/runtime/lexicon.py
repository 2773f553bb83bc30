"""The word table stored with a model, which the text layer aligns words with."""

import json
from collections.abc import Mapping
from functools import cached_property

from modeling_synnat.checkpoint.stored import Checkpoint
from modeling_synnat.model.rules import LEXICON


def pack_lexicon(
    table: Mapping[str, Mapping[str, float]], inherited: Mapping[str, str] | None = None
) -> bytes:
    """Each source word gets one string of target words and percentages, which loads far faster than a map."""
    rows = {
        word: " ".join(f"{other} {100 * strength:.0f}" for other, strength in row.items())
        for word, row in sorted(table.items())
    }
    return json.dumps({**(inherited or {}), **rows}, ensure_ascii=False, separators=(",", ":")).encode()


class StoredLexicon:
    """Reads it on first use. A model without one has an empty lexicon."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint

    @cached_property
    def _rows(self) -> dict[str, str]:
        return self._checkpoint.json_companion(LEXICON, {})

    @cached_property
    def _target_words(self) -> frozenset[str]:
        return frozenset(" ".join(self._rows.values()).split()[::2])

    def translations(self, word: str) -> dict[str, float]:
        fields = self._rows.get(word, "").split()
        return {other: int(percent) / 100 for other, percent in zip(fields[::2], fields[1::2], strict=True)}

    def is_target_word(self, word: str) -> bool:
        return word in self._target_words
