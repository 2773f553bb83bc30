"""How the source language usually writes its words, for translating text that is all in capitals."""

import json
from collections import Counter
from collections.abc import Iterable

import regex

from modeling_synnat.checkpoint.stored import Checkpoint
from modeling_synnat.model.rules import SPELLINGS

_MOST_WORDS, _MIN_COUNT = 50_000, 3


def learn_spellings(sentences: Iterable[str], inherited: Iterable[str] = ()) -> bytes:
    """Lists words as `sentences` mostly spell them, then the `inherited` ones. First words prove nothing."""
    word = regex.compile(r"\p{L}+")
    counts = Counter(found for sentence in sentences for found in word.findall(sentence)[1:])
    frequent = [found for found, count in counts.most_common(_MOST_WORDS) if count >= _MIN_COUNT]
    words = sorted(by_folded_form([*frequent, *inherited]).values())
    return json.dumps(" ".join(words), ensure_ascii=False).encode()


def load_spellings(checkpoint: Checkpoint) -> list[str]:
    return checkpoint.json_companion(SPELLINGS, "").split()


def by_folded_form(words: list[str]) -> dict[str, str]:
    """Maps `strasse` to `Straße`. Of several spellings, the first wins."""
    return {word.casefold(): word for word in reversed(words)}
