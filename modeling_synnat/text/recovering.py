"""Finding a segment's spans in what the model wrote, and what it lost, changed or invented."""

from collections.abc import Sequence
from typing import NamedTuple, TypeGuard

import regex

from .guises import Guise, Way
from .lines import clean
from .markers import MARKERS
from .masking import QUANTITIES, Kind, Segment, Span
from .patterns import lazy_pattern
from .profile import Profile

_DIGITS = lazy_pattern(r"\d+")
# The model was shown no quotation marks or brackets, so it made up any that it wrote.
_MADE_UP = lazy_pattern(r"""["„“”«»()\[\]]""")
_PRIVATE_USE = lazy_pattern(r"\p{Co}")
_LOOSE_SPACE = lazy_pattern(r" (?=[.,!?](?: |$))")
_CURRENCY_BEFORE = lazy_pattern(r"(?r)\p{Sc} ?")
_CLOCK_WORD = lazy_pattern(r" (?:o['’]clock|Uhr|[ap]\.?m|[pm]|a(?=\.))\b(?:\.(?= ))?")  # Or half of "p.m."


class Recovered(NamedTuple):
    text: str  # Clean. `MARKERS[i]` stands wherever `spans[i]` was found.
    spans: Sequence[Span] = ()  # With the model's own wording, where that is right.
    failed: frozenset[int] = frozenset()  # The spans that were lost, changed or doubled.
    invented: int = 0  # Numbers, which have been taken out.


def recover(output: str, segment: Segment, guises: Sequence[Guise], profile: Profile) -> Recovered:
    output = _MADE_UP.sub("", clean(output))
    if not guises and not _DIGITS.search(output):
        return Recovered(_tidy(output))
    return _Search(output, segment, guises, profile).run()


def _tidy(text: str) -> str:
    return clean(text if text.isprintable() else _PRIVATE_USE.sub(" ", text))


class _Search:
    def __init__(self, output: str, segment: Segment, guises: Sequence[Guise], profile: Profile) -> None:
        self._output, self._segment, self._guises, self._profile = output, segment, guises, profile
        self._unclaimed = output  # With blanks for what has been found.
        self._spans = list(segment.spans)
        self._found: list[tuple[int, int, str]] = []
        self._counts = [0] * len(guises)
        self._garbled: set[int] = set()  # Spans whose unit became some other word.

    def run(self) -> Recovered:
        for index, guise in enumerate(self._guises):
            if not guise.values:
                self._find_by_pattern(index)
        left_over = self._find_by_value()
        for index, guise in enumerate(self._guises):
            if guise.values and guise.sought and not self._counts[index]:
                self._find_by_pattern(index)
        failed = frozenset(index for index, count in enumerate(self._counts) if count != 1) | self._garbled
        invented = self._take_out(left_over)

        pieces: list[str] = []
        done = 0
        for start, end, marker in sorted(self._found):
            pieces += _PRIVATE_USE.sub(" ", self._output[done:start]), marker
            done = end
        text = clean("".join(pieces) + _PRIVATE_USE.sub(" ", self._output[done:]))
        return Recovered(_LOOSE_SPACE.sub("", text) if invented else text, self._spans, failed, invented)

    def _claim(self, index: int, start: int, end: int, wording: str = "") -> None:
        span, way = self._spans[index], self._guises[index].way
        if wording:
            self._spans[index] = span._replace(text=wording + "." * wording.endswith(".m"))  # The end of p.m.
        if span.kind is Kind.TIME or (span.unit and way is not Way.WORDING):
            # It brings its own unit, so the model's goes.
            before = _CURRENCY_BEFORE.match(self._unclaimed, 0, start)
            unit = self._profile.target_reader.unit if span.unit else _CLOCK_WORD
            after = unit.match(self._unclaimed, end)
            start = before.start() if self._is_added(before) else start
            end = after.end() if self._is_added(after) else end
            if way is Way.MARKER_AND_UNIT and not (before or after):
                self._garbled.add(index)
        self._found.append((start, end, MARKERS[index]))
        self._counts[index] += 1
        self._unclaimed = self._unclaimed[:start] + "\0" * (end - start) + self._unclaimed[end:]

    def _is_added(self, unit: regex.Match[str] | None) -> TypeGuard[regex.Match[str]]:
        return unit is not None and unit[0].strip() not in regex.findall(r"\w+|\S", self._segment.text)

    def _find_by_pattern(self, index: int) -> None:
        guise = self._guises[index]
        for match in regex.finditer(guise.sought, self._unclaimed):
            if guise.way is Way.WORDING:  # An ordinary word, which may well occur again.
                is_term = self._spans[index].kind is Kind.TERM
                self._claim(index, match.start(), match.end(), "" if is_term else match[0])
                break
            self._claim(index, *match.span())

    def _find_by_value(self) -> list[Span]:
        """Return the quantities of the output that stand for no span."""
        if not any(guise.values for guise in self._guises) and not _DIGITS.search(self._unclaimed):
            return []
        left_over = []
        for quantity in self._profile.target_reader.find(self._unclaimed, certain=False):
            index = next((i for i in range(len(self._guises)) if self._stands_for(quantity, i)), None)
            if index is None:
                left_over.append(quantity)
            elif self._guises[index].way is Way.WORDING or self._spans[index].unit or not quantity.unit:
                self._claim(index, quantity.start, quantity.end, self._right_wording(quantity, index))
            else:  # The unit after a stand-in is part of the sentence.
                digits = _DIGITS.search(self._output, quantity.start, quantity.end)
                self._claim(index, *(digits.span() if digits else (quantity.start, quantity.end)))
        return left_over

    def _stands_for(self, quantity: Span, index: int) -> bool:
        guise, unit = self._guises[index], self._spans[index].unit
        keeps_unit = guise.way is not Way.WORDING or unit in ("", quantity.unit)
        return not self._counts[index] and quantity.values[0] in guise.values and keeps_unit

    def _right_wording(self, quantity: Span, index: int) -> str:
        """Return how the model wrote a quantity that it was shown, or nothing if our own text is better."""
        span, written = self._spans[index], self._output[quantity.start : quantity.end]
        if self._guises[index].way is not Way.WORDING or span.kind is Kind.DATE:
            return ""
        if not _DIGITS.search(written):
            return "" if span.kind is Kind.NUMBER and _DIGITS.search(span.source) else written
        if quantity.kind is Kind.ORDINAL or span.kind is Kind.ORDINAL:
            return quantity.text * (quantity.kind is Kind.ORDINAL)  # Not "2th".
        return written if span.easy or (not span.unit and quantity.unit) else ""

    def _take_out(self, left_over: list[Span]) -> int:
        """Put lost quantities in place of wrong ones, and remove invented digits. Return how many went."""
        lost = [i for i, span in enumerate(self._spans) if span.kind in QUANTITIES and not self._counts[i]]
        is_free = self._profile.may_give_digits(self._segment.text)
        known = {value for guise in self._guises for value in guise.values}
        removed = 0
        for quantity in left_over:
            has_digits, value = _DIGITS.search(quantity.wording), quantity.values[0]
            if "\0" in self._unclaimed[quantity.start : quantity.end] or (value == 1 and not has_digits):
                continue
            if lost:
                self._claim(lost.pop(0), quantity.start, quantity.end)
            elif has_digits and (value in known or not is_free) and not (value == 1 and not self._guises):
                self._found.append((quantity.start, quantity.end, ""))
                removed += 1
        for index in lost:
            units = (
                self._profile.target_reader.unit.finditer(self._unclaimed) if self._spans[index].unit else ()
            )
            if unit := next((match for match in units if match["name"]), None):
                self._claim(index, *unit.span("name"))
        return removed
