"""Abbreviations, which have a fixed translation, and acronyms, which stay as they are."""

from collections.abc import Iterator

import regex

from .casing import Spellings, is_capitals
from .languages import Language
from .lexicon import Lexicon, word_form
from .masking import Kind, Span
from .patterns import NEVER, lazy_pattern

_ACRONYM = lazy_pattern(r"\b(?<!\p{L}['’])\p{Lu}{2,6}+s?(?:[&/]\p{Lu}{1,6}+)*+\b|\b\p{Lu}(?:&\p{Lu})++\b")
_VOWEL = lazy_pattern("[AEIOUYÄÖÜ]")


def _squeezed(abbreviation: str) -> str:
    return "".join(abbreviation.split()).lower()


class AbbreviationFinder:
    def __init__(self, source: Language, target: Language, spellings: Spellings, lexicon: Lexicon) -> None:
        self._source, self._spellings, self._lexicon = source, spellings, lexicon
        known = source.abbreviations if {source.code, target.code} == {"de", "en"} else {}
        self._meanings = {_squeezed(short): meaning for short, meaning in known.items()}
        # "Max." is a name and "min." a unit, so only what has several dots or opens a block changes case.
        spellings_of = (
            (f"(?i:{form})" if " " in short else rf"{form}|(?<=^\W{{0,4}}){form.capitalize()}(?= \d)")
            for short in known
            for form in [regex.escape(short, literal_spaces=True).replace(" ", r"\s?")]
        )
        self._pattern = lazy_pattern(rf"(?<![\w.])(?:{'|'.join(spellings_of) or NEVER})(?!\w)")

    def may_end(self, line: str) -> bool:
        """Tell whether the last word of `line` is an abbreviation."""
        return line.rpartition(" ")[2].lower() in self._meanings

    def find(self, text: str) -> Iterator[Span]:
        if not self._meanings or not ("." in text[:-1] or self.may_end(text)):
            return
        for match in self._pattern.finditer(text):
            wording, translations = self._meanings[_squeezed(match[0])]
            best = translations.partition("|")[0]
            if match[0][0].isupper() and match.start() == 0:
                wording, best = (words[0].upper() + words[1:] for words in (wording, best))
            end = match.end() - self._source.ends_sentence(text, match.end())
            sought = rf"(?i)\b(?:{translations.replace('.', '[.]')})(?!\w)"
            yield Span(match.start(), end, best, Kind.ABBREVIATION, wording=wording, easy=True, sought=sought)

    def find_acronyms(self, text: str) -> Iterator[Span]:
        matches = list(_ACRONYM.finditer(text))
        shouted = bool(matches) and is_capitals(text)
        for match in matches:
            word = match[0]
            usual = self._spellings().get(word.casefold(), "")
            is_word = bool(usual and usual != word) or word.lower() in self._source.function_words
            if shouted:
                is_alone = len(word) <= 4 and sum(map(str.isalpha, text)) == len(word)
                is_acronym = not _VOWEL.search(word) or (is_alone and not is_word)
            else:
                is_acronym = len(word) == 2 or not is_word
            # Some have another form in the target language: KI, AI.
            translations = self._lexicon.translations(word_form(word)) if is_acronym and usual == word else {}
            if is_acronym and (not translations or word_form(word) in translations):
                sought = rf"\b{regex.escape(word)}(?=s?\b)"
                yield Span(
                    match.start(),
                    match.end(),
                    word,
                    Kind.ABBREVIATION,
                    wording=word,
                    easy=usual == word,
                    sought=sought,
                )
