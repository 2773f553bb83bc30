"""Words, and which words of the target language translate them."""

from collections.abc import Mapping
from typing import Protocol

from .patterns import lazy_pattern

# An apostrophe, also an escaped one, is inside a word: "aren't" is what translates "nicht".
WORD = lazy_pattern(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+(?:(?:['’-]|\\'|&#?\w++;)[\p{L}\p{N}\p{M}]++)*+")


def word_form(word: str) -> str:
    """Return the spelling under which a lexicon lists `word`."""
    return word.casefold().replace("’", "'")


def word_forms(text: str) -> list[str]:
    return WORD.findall(word_form(text))


class Lexicon(Protocol):
    """Its words are given by `word_form`."""

    def translations(self, word: str) -> Mapping[str, float]:
        """Return the target words that go with a source word, with strengths up to 1, strongest first."""

    def is_target_word(self, word: str) -> bool: ...


class NoLexicon:
    def translations(self, word: str) -> Mapping[str, float]:
        return {}

    def is_target_word(self, word: str) -> bool:
        return False
