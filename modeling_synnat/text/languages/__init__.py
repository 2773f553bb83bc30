"""Rules for German and English. Any other language gets the guarantees that need none."""

from dataclasses import replace
from functools import cache

from .english import ENGLISH
from .german import GERMAN
from .rules import Language

__all__ = ["Language", "find_language"]


@cache
def find_language(code: str | None) -> Language:
    if not code:
        return Language()
    locale = code.replace("-", "_")
    base = locale.partition("_")[0].lower()
    return replace({"de": GERMAN, "en": ENGLISH}.get(base, Language()), code=base, locale=locale)
