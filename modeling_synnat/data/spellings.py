"""How the source language usually writes its words, for translating text that is all in capitals."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import regex

from modeling_synnat.data.files import read_json, write_json

SPELLINGS_FILE = "spellings.json"
_MOST_WORDS, _MIN_COUNT = 50_000, 3


def save_spellings(sentences: Iterable[str], folder: Path, inherited: Iterable[str] = ()) -> None:
    """Lists words as `sentences` mostly spell them, then the `inherited` ones. First words prove nothing."""
    word = regex.compile(r"\p{L}+")
    counts = Counter(found for sentence in sentences for found in word.findall(sentence)[1:])
    frequent = [found for found, count in counts.most_common(_MOST_WORDS) if count >= _MIN_COUNT]
    write_json(folder / SPELLINGS_FILE, " ".join(sorted(by_folded_form([*frequent, *inherited]).values())))


def load_spellings(folder: Path) -> list[str]:
    return read_json(folder / SPELLINGS_FILE).split() if (folder / SPELLINGS_FILE).is_file() else []


def by_folded_form(words: list[str]) -> dict[str, str]:
    """Maps `strasse` to `Straße`. Of several spellings, the first wins."""
    return {word.casefold(): word for word in reversed(words)}
