"""What follows from the set of characters that the model saw in training."""

import re
from collections.abc import Collection, Iterator

import regex

from .lines import INVISIBLE, clean
from .masking import SLOT, Kind, Span
from .patterns import lazy_pattern

_LOOKALIKES = {'"': "„“”‟«»", "'": "‚‘’‛‹›ʼ´", "-": "‐‑‒–—―−", "...": "…"}
_NEVER_SHOWN = ":—"  # Sentences are cut at these.


class Alphabet:
    def __init__(self, characters: Collection[str]) -> None:
        seen = frozenset(characters)
        self._stand_ins = {
            ord(fancy): plain
            for plain, lookalikes in _LOOKALIKES.items()
            for fancy in lookalikes
            if fancy not in seen and plain[0] in seen
        }
        self._known = seen | {" ", SLOT, *_NEVER_SHOWN, *map(chr, self._stand_ins)}
        symbols = regex.escape("".join(sorted(c for c in self._known if not c.isalnum())))
        self._word_or_symbols = lazy_pattern(
            rf"(?P<word>[\p{{L}}\p{{N}}][\p{{L}}\p{{N}}\p{{M}}\u200c\u200d{INVISIBLE}]*+)"
            rf"|[^\p{{L}}\p{{N}}\s\p{{Cc}}\u200c\u200d{INVISIBLE}{symbols}]++"
        )

        def one_of(candidates: Collection[str]) -> str:
            members = re.escape("".join(sorted(seen.intersection(candidates))))
            return f"[{members}]" if members else "(?!)"

        letters = [character for character in seen if character.isalpha()]
        word = one_of(letters) + f"(?:{one_of([c for c in letters if not c.isupper()])}){{0,40}}"
        gap = "(?: |{} |{})".format(one_of(",;"), one_of("-'’"))
        # The standard module matches this about twice as fast as `regex`.
        self._plain = re.compile(f"{word}(?:{gap}{word})*(?:{one_of('.!?')})?")

    def is_plain(self, line: str) -> bool:
        """Tell whether `line` is one sentence of ordinary words, with nothing to protect or recase."""
        return self._plain.fullmatch(line) is not None and not line.isupper()

    def simplify(self, text: str) -> str:
        """Replace the typographic quotes and dashes that the model never saw with plain ones."""
        return text.translate(self._stand_ins)

    def find_unseen(self, line: str) -> Iterator[Span]:
        """Yield the words and symbols of `line` that hold a character the model never saw."""
        if self._known.issuperset(line):
            return
        capitals = line.isupper()
        for match in self._word_or_symbols.finditer(line):
            if self._known.issuperset(match[0]):
                continue
            text = clean(match[0])
            # Capitals are recased, so CAFÉ needs only é.
            if self._known.issuperset(text) or (capitals and self._known.issuperset(text.lower())):
                continue
            yield Span(match.start(), match.end(), match[0], Kind.FOREIGN if match["word"] else Kind.SYMBOL)
