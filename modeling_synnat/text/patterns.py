"""Patterns that compile on first use: compiling is slow, and a plain sentence needs hardly any."""

from collections.abc import Iterable
from typing import Any, cast

import regex


class _LazyPattern:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Copying and pickling probe an instance that has no source yet.
            raise AttributeError(name)
        method = getattr(regex.compile(self._source), name)
        setattr(self, name, method)
        return method


def lazy_pattern(source: str) -> regex.Pattern[str]:
    return cast(regex.Pattern[str], _LazyPattern(source))


def matched(pattern: regex.Pattern[str], text: str, offset: int = 0) -> regex.Match[str]:
    match = pattern.match(text, offset)
    assert match, "the pattern also matches the empty string"
    return match


NEVER = "(?!)"


def any_of(words: Iterable[str]) -> str:
    """Return a pattern for the longest of `words` that fits."""
    return "|".join(map(regex.escape, sorted(words, key=len, reverse=True))) or NEVER
