"""The ways to show a span to a model: in its own words, as a marker, or as a stand-in of its kind."""

from collections.abc import Hashable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from .lexicon import word_form
from .masking import QUANTITIES, Kind, Segment, Span
from .patterns import any_of, lazy_pattern
from .profile import Profile

# Models copy these, and build the sentence around them as they would around the real thing.
_NAMES = ("Tom", "John", "Bob", "Ken", "Jim", "Mike", "Bill", "Jack", "Dan", "Tony")
_CODES = tuple(f"X{number}" for number in range(1, 9))  # In a source, such a word is itself a span.
_NUMBERS = (47, 38, 56, 29, 63, 74, 85, 92, 41, 37, 58, 69, 73, 86, 94, 27)
_HOURS = (10, 8, 7, 9, 11, 6, 5, 4, 3, 2)
_COUNT = lazy_pattern(r"%\S*[diufg]|\{\w*:[\d,.]*[df]\}")


class Way(Enum):
    WORDING = auto()
    MARKER = auto()
    MARKER_AND_UNIT = auto()
    STAND_IN = auto()


class Guise(NamedTuple):
    way: Way
    shown: str
    sought: str = ""  # A pattern for it in the translation.
    values: tuple[Hashable, ...] = ()  # Or its value there.


class Wardrobe:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    def dress(self, segment: Segment, failures: Sequence[int]) -> list[Guise]:
        """Return a guise for each span. The more often one has failed, the later in its list of ways."""
        source = segment.source() + "".join(span.wording for span in segment.spans)
        # A model that never learnt markers copies short codes just as well.
        markers = iter(self._profile.markers or _CODES)
        guises: list[Guise] = []
        for span, failed in zip(segment.spans, failures, strict=True):
            ways = self._ways(span, segment)
            way, guise = ways[min(failed, len(ways) - 1)], None
            if way is Way.WORDING:
                guise = Guise(way, span.wording, span.sought or self._translations(span), span.values)
            elif way is Way.STAND_IN:
                taken = set().union(*(s.values for s in segment.spans), *(g.values for g in guises))
                shown = source + " ".join(other.shown for other in guises)
                free = (
                    g for g in self._stand_ins(span) if g.shown not in shown and taken.isdisjoint(g.values)
                )
                guise = next(free, None)
            elif way is Way.MARKER_AND_UNIT:
                guise = Guise(way, f"{(marker := next(markers))} {span.unit_name}", marker)
            guises.append(guise or Guise(Way.MARKER, marker := next(markers), marker))
        return guises

    def _ways(self, span: Span, segment: Segment) -> list[Way]:
        has_markers, is_quantity = bool(self._profile.markers), span.kind in QUANTITIES
        hidden = [Way.MARKER, Way.STAND_IN]
        # A marker does not tell "am Montag" from "am Bahnhof", nor a count from the person who acts.
        if (
            span.kind in (Kind.DATE, Kind.TIME)
            or (is_quantity and not has_markers)
            or (span.positional and sum(other.positional for other in segment.spans) > 1)
        ):
            hidden.reverse()
        if span.kind is Kind.TERM:
            return [hidden[0], *[Way.WORDING] * bool(self._translations(span)), hidden[1]]
        if span.unit_name and has_markers:
            hidden.insert(0, Way.MARKER_AND_UNIT)
        is_shown = span.easy or (span.wording and not has_markers)
        return [Way.WORDING, *hidden] if is_shown else hidden

    def _translations(self, span: Span) -> str:
        """Return a pattern for the words that the model itself would use for a glossary term."""
        known = self._profile.lexicon.translations(word_form(span.wording)) if span.kind is Kind.TERM else {}
        usual = [word for word, strength in known.items() if strength >= 0.1]
        return rf"(?i)\b(?:{any_of([span.text, *usual])})\b" if usual else ""

    def _stand_ins(self, span: Span) -> Iterator[Guise]:
        source, target = self._profile.source, self._profile.target
        if span.kind is Kind.TIME:
            for hour in _HOURS:
                values = tuple(("time", (hour + half) * 60 + 30) for half in (0, 12))
                yield Guise(Way.STAND_IN, source.clock_form.format(f"{hour}:30"), values=values)
        elif span.kind is Kind.DATE:
            from .cldr import weekdays  # Loaded already, since a date was read.

            for shown, sought in zip(weekdays(source), weekdays(target), strict=True):
                yield Guise(Way.STAND_IN, shown, rf"\b{sought}s?\b")
        elif span.kind in QUANTITIES or _COUNT.fullmatch(span.text.partition(" ")[0]):
            ending = source.ordinal_endings["other"] if span.kind is Kind.ORDINAL else ""
            yield from (Guise(Way.STAND_IN, f"{number}{ending}", values=(number,)) for number in _NUMBERS)
        else:
            yield from (Guise(Way.STAND_IN, name, rf"\b{name}\b") for name in _NAMES)
