"""Ordinary spelling for words in capitals, which a model has hardly seen."""

from collections.abc import Callable, Mapping

import regex

from .patterns import lazy_pattern

_WORD = lazy_pattern(r"(?<!\p{L}['’])\b(\p{L}++)|\p{L}++")
_FIRST_LETTER = lazy_pattern(r"^\P{L}*+\p{L}")
_STRESSED_WORD = lazy_pattern(r"\b\p{Lu}{3,}+\b")

Spellings = Callable[[], Mapping[str, str]]


def is_capitals(text: str) -> bool:
    # ß often stays as it is among capitals.
    return text.replace("ß", "").isupper() and sum(map(str.isalpha, text)) > 1


def recase_capitals(text: str, language: str | None, spellings: Spellings) -> str:
    """Return the ordinary spelling of a text in capitals: DIE STRASSE becomes Die Straße."""
    known = spellings()

    def recase(match: regex.Match[str]) -> str:
        word = match[0]
        if not match[1]:  # The s of GEHT'S.
            return word.lower()
        # A German word too rare for the vocabulary is most likely a noun or a name.
        return known.get(word.casefold()) or (word.capitalize() if language == "de" else word.lower())

    return capitalise(_WORD.sub(recase, text))


def recase_stressed_words(text: str, spellings: Spellings) -> str:
    """Respell the known words that stand in capitals within ordinary text: Das ist SEHR weit."""

    def recase(match: regex.Match[str]) -> str:
        word = spellings().get(match[0].casefold(), match[0])
        return capitalise(word) if match.start() == 0 else word

    return _STRESSED_WORD.sub(recase, text)


def capitalise(text: str) -> str:
    return _FIRST_LETTER.sub(lambda match: match[0].upper(), text)
