"""What the layer knows about a language, beyond what CLDR says."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from ..patterns import NEVER, lazy_pattern

_NEXT_WORD = lazy_pattern(r"\s*+$|\s++(?P<word>\p{Lu}\p{Ll}*+)\b")


@dataclass(frozen=True, eq=False)
class Language:
    """With its defaults, a language for which the layer has no rules. Patterns are in `regex` syntax."""

    code: str | None = None
    locale: str | None = None  # As CLDR names it: de_CH.

    function_words: frozenset[str] = frozenset()
    always_capitalised: frozenset[str] = frozenset()  # Function words whose capital proves nothing.
    dangling: str = NEVER  # The end of a line whose sentence must go on.
    greeting: str = NEVER
    quotes: Mapping[str, str] = field(default_factory=dict)  # The pairs that stand for " and for '.
    comma_inside_quotes: bool = False
    plural_endings: tuple[str, ...] = ()  # As in "file(s)", the most general first.
    # Abbreviation: its full wording, and the right translations with the best first, joined by "|".
    abbreviations: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    number_parts: Mapping[str, float] = field(default_factory=dict)  # What number words are made of.
    below_hundred: str = NEVER
    cardinal: str = NEVER  # May call (?&below_hundred).
    ordinal: str = NEVER  # May call (?&cardinal) too.
    not_a_number: str = NEVER  # Matches where a number word starts that means something else.
    number_endings: str = NEVER  # What may be glued to a number: zwanzigjährig.
    number_hints: str = NEVER  # In small letters, how a quantity shows that has no number above one.
    other_numbers: str = NEVER  # Words that are not read, but may rightly translate into digits.
    words_before_numbers: tuple[str, ...] = ()  # The other words with which a quantity can begin.
    number_synonyms: Mapping[Hashable, str] = field(default_factory=dict)
    scales: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # Singular, plural, short forms.
    unit_names: Mapping[str, str] = field(default_factory=dict)  # Those that CLDR lacks, with its symbol.
    labels: str = NEVER  # Words after which a number is a name: version 2.5.
    digit_ordinal: str = NEVER  # With the group "digits".
    ordinal_endings: Mapping[str, str] = field(default_factory=dict)  # By CLDR's ordinal category.
    decade_endings: tuple[str, ...] = ()
    # With the groups "hour", "plus" and "minus" (minutes), "towards" (the part of the hour that has
    # passed), "period" (a or p) and "since" (the start of a range). May call (?&hours) and (?&minutes).
    clock: str = NEVER
    clock_parts: Mapping[str, int] = field(default_factory=dict)
    clock_form: str = "{}"
    date: str = NEVER  # With the groups "day", "month" and "year". May call (?&month_name).

    def opens_sentence(self, word: str) -> bool:
        """Tell whether `word` has a capital that only the start of a sentence explains."""
        return word.istitle() and word.lower() in self.function_words

    def ends_sentence(self, text: str, offset: int) -> bool:
        """Tell whether the dot before `offset`, which belongs to a word, is a full stop as well."""
        following = _NEXT_WORD.match(text, offset)
        return following is not None and (not following["word"] or self.opens_sentence(following["word"]))
