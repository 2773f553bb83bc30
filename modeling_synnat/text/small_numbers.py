"""Checking the numbers of one or two digits, which the model sees and may get wrong."""

from collections import Counter

import regex

from .patterns import lazy_pattern
from .segments import Segment
from .spans import SLOT, Kind, Span

_NUMBER = lazy_pattern(r"\d+")
_NUMBER_OR_SLOT = lazy_pattern(rf"\d+|{SLOT}")
_SMALL_ORDINAL = lazy_pattern(r"(?<!\d)(\d|10)(?:\. |st|nd|rd|th)")


def lost_numbers(source: str, translation: str) -> set[str]:
    """Return the numbers of `source` that `translation` drops, changes or repeats."""
    numbers = _NUMBER.findall(source)
    if not numbers:
        return set()
    expected, found = Counter(numbers), Counter(_NUMBER.findall(translation))
    lost = {number for number, count in expected.items() if found[number] != count}
    if found <= expected:  # With no wrong number in its place, "2. Stock" has become "second floor".
        lost.difference_update(_SMALL_ORDINAL.findall(source))
    return lost


def protect_numbers(segment: Segment, numbers: set[str]) -> Segment:
    earlier = iter(segment.spans)
    spans = []

    def protect(match: regex.Match[str]) -> str:
        if match[0] == SLOT:
            spans.append(next(earlier))
        elif match[0] in numbers:
            spans.append(Span(match.start(), match.end(), match[0], Kind.WORD))
        else:
            return match[0]
        return SLOT

    return Segment(_NUMBER_OR_SLOT.sub(protect, segment.text), spans, segment.unfinished)
