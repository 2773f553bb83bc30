"""What the steps of the text layer know about the model and its languages."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from .alignment import Aligner
from .alphabet import Alphabet
from .casing import Spellings
from .languages import Language
from .lexicon import Lexicon
from .markers import MARKERS
from .patterns import any_of

if TYPE_CHECKING:
    from .quantities import QuantityReader


@dataclass(frozen=True)
class Profile:
    """The fields are described at `TextLayer`."""

    source: Language
    target: Language
    alphabet: Alphabet
    max_tokens: int
    token_limit: int
    count_tokens: Callable[[str], int]
    markers: str
    spellings: Spellings
    lexicon: Lexicon

    @property
    def max_spans(self) -> int:
        return len(self.markers or MARKERS)

    @property
    def has_rules(self) -> bool:
        return bool(self.source.number_parts and self.target.number_parts)

    @cached_property
    def aligner(self) -> Aligner:
        return Aligner(self.source, self.target, self.lexicon)

    def may_hold_number(self, source_text: str) -> bool:
        return self._number_hint.search(source_text.casefold()) is not None

    def may_give_digits(self, source_text: str) -> bool:
        """Tell whether digits in the translation could be right although no quantity was read."""
        return (
            not self.has_rules
            or self.may_hold_number(source_text)
            or re.search(self.source.other_numbers, source_text.lower()) is not None
        )

    @cached_property
    def _number_hint(self) -> re.Pattern[str]:
        if not self.has_rules:
            return re.compile(r"\d")
        parts = any_of(self.source.number_parts.keys() - {"ein", "erst"})
        return re.compile(rf"\d|\b(?:ein(?:und)?)?(?:{parts}|{self.source.number_hints})")

    @cached_property
    def source_reader(self) -> "QuantityReader":
        return self._reader(self.source)

    @cached_property
    def target_reader(self) -> "QuantityReader":
        return self._reader(self.target)

    def _reader(self, language: Language) -> "QuantityReader":
        from .quantities import QuantityReader  # It loads Babel, which only a text with a number needs.

        return QuantityReader(language, self.target, with_rules=self.has_rules)
