"""Patterns that compile on first use: together they take 40 ms, and a plain sentence needs hardly any."""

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
