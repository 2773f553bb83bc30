"""Numbers, measures, ordinals, clock times and dates: read into values, and written for a language."""

import datetime
import re
from collections.abc import Hashable, Iterator
from decimal import Decimal

import regex

from . import cldr
from .languages import Language
from .masking import SLOT, Kind, Span
from .numerals import NUMERAL, UNIT_SYMBOL, read_numeral, spelled_value
from .patterns import any_of, lazy_pattern

_DAY_MINUTES, _NOON = 24 * 60, 12 * 60
_LEAP_YEAR = 2000
# A dash before a number stays with it, as it is written: only the writer knows whether it is a sign.
_SIGN = r"(?<![^\s(:=])(?:[-+−±–]\s?|(?i:minus)\s)"
_BEFORE = lazy_pattern(r"(?r)(?P<word>[\p{L}§\ue000][\p{L}.]*)\s")
_UNITS_THAT_ARE_MONEY = {"lb": "£"}  # Pounds.


class QuantityReader:
    """Finds the quantities of a text in the language `source`, as spans that are written for `target`.

    Words, units, times and dates are read only if both languages have rules.
    """

    def __init__(self, source: Language, target: Language, *, with_rules: bool) -> None:
        self._separators = cldr.separators(source), cldr.separators(target)
        self._source, self._target = (source, target) if with_rules else (Language(), Language())
        rules = self._source
        self._symbols = cldr.unit_symbols(source) if with_rules else {}
        self._months = cldr.months(source) if with_rules else {}
        self._scales = {name: scale for scale, names in rules.scales.items() for name in names}
        # Read backwards, so that the usual word for a number wins.
        parts = reversed(list(self._target.number_parts.items()))
        self._small_words: dict[Hashable, str] = {value: word for word, value in parts if 2 <= value < 20}
        self._label = lazy_pattern(rf"(?i){rules.labels}|§+")
        self._not_a_number = lazy_pattern(rules.not_a_number)
        # German adds an n in the dative.
        unit = rf"(?:\s?(?P<name>(?i:{any_of(self._symbols)}))n?(?!-\w)|\s?(?P<symbol>{UNIT_SYMBOL}))"
        self.unit = lazy_pattern(rf"{unit}(?!\w)")
        # The pattern is slow, so it is tried only where a quantity can begin.
        words = [*rules.number_parts, *(word[:3] for word in rules.clock_parts), *self._months]
        starts = any_of({word.lower().rstrip(".") for word in words})
        starts += (
            rf"|(?:{any_of(rules.words_before_numbers)})(?=\s?(?:\W?\s?\d|{starts}|{any_of(self._scales)}))"
        )
        self._start = re.compile(rf"(?i)(?<!\d)\d|[^\w\s.,;!?](?=\s?\S?\d)|\b(?:{starts})")
        self._pattern = lazy_pattern(
            rf"(?(DEFINE)(?<below_hundred>(?i:{rules.below_hundred}))(?<cardinal>(?i:{rules.cardinal}))"
            rf"(?<ordinal>{rules.ordinal})(?<minutes>[0-5]?\d|(?&below_hundred)\b)"
            rf"(?<month_name>(?:{any_of(self._months)})(?:(?<=\b\w{{3,4}})\.)?)"
            r"(?<hours>(?:2[0-4]|[01]?\d)(?!\d)|(?&below_hundred)\b))"
            r"(?<![\p{Latin}\d_])(?:"
            rf"(?P<DATE>{rules.date})"
            rf"|(?P<TIME>{rules.clock}|(?P<hour>[01]?\d|2[0-4]):(?P<plus>[0-5]\d)(?![-–:.,]?\d))"
            rf"|(?P<ORDINAL>{rules.digit_ordinal}|(?P<words>(?&ordinal)))"
            rf"|(?P<NUMBER>(?P<prefix>(?:{_SIGN})?(?:(?P<currency>\p{{Sc}})\s?)?)"
            rf"(?:(?P<digits>{NUMERAL})(?:,[-–]++(?=\s?\p{{Sc}}|\sE))?|(?P<words>(?&cardinal)))"
            rf"(?:(?P<decade>(?<=\d0)(?:{any_of(rules.decade_endings)}))"
            rf"|(?:\s?(?P<scale>{any_of(self._scales)}))?{unit}?))"
            rf")(?:(?![\p{{L}}\d])|(?<=\W)|(?P<ending>(?={rules.number_endings})))"
            # Digits with anything else glued to them, such as a model's "for7".
            rf"|(?<![\p{{Lu}}\d_])(?P<NUMBER>(?P<prefix>)(?P<digits>{NUMERAL}))"
        )

    def find(self, text: str, *, certain: bool) -> Iterator[Span]:
        """Yield the quantities of `text`. With `certain`, leave out words that often mean something else."""
        read = {"NUMBER": self._number, "ORDINAL": self._ordinal, "TIME": self._time, "DATE": self._date}
        for match in self._matches(text):
            if certain and match["words"] and self._is_unclear(match):
                continue
            kind = next(name for name in read if match[name])
            found = Span(match.start(), match.end(), match[0], Kind[kind], wording=match[0])
            span = read[kind](match, found)
            if span is None and any(map(str.isdigit, match[0])):
                span = found._replace(kind=Kind.NUMBER, values=(match[0],))
            if span is None:
                continue
            if match[0].endswith(".") and self._source.ends_sentence(text, span.end):
                if kind == "ORDINAL" and match.start() and not self._is_day(match):
                    span = span._replace(kind=Kind.NUMBER, text=match["digits"])
                span = span._replace(end=span.end - 1, wording=span.wording.removesuffix("."))
            yield span

    def _matches(self, text: str) -> Iterator[regex.Match[str]]:
        offset = 0
        while start := self._start.search(text, offset):
            match = self._pattern.match(text, start.start())
            offset = match.end() if match else start.end()
            if match:
                yield match

    def _is_day(self, match: regex.Match[str]) -> bool:
        return self._word_before(match).lower() in ("am", "zum", "vom")

    def _word_before(self, match: regex.Match[str]) -> str:
        before = _BEFORE.match(match.string, max(0, match.start() - 40), match.start())
        return before["word"] if before else ""

    def _is_unclear(self, match: regex.Match[str]) -> bool:
        words, value = match["words"], spelled_value(match["words"], self._source)
        if match["scale"]:
            return words == "a" and bool(self._not_a_number.match(match.string, match.start()))
        if match["name"] or match["symbol"]:
            return value == 1
        is_name = words.istitle() and value <= 12 and any(map(str.isalpha, self._word_before(match)))
        if value == 1 or is_name or (match["ending"] is not None and value <= 12):
            return True
        return bool(self._not_a_number.match(match.string, match.start()))

    def _count(self, text: str) -> int:
        if text.isdigit():
            return int(text)
        part = self._source.clock_parts.get("".join(text.lower().split()))
        return part or int(spelled_value(text, self._source))

    def _number(self, match: regex.Match[str], span: Span) -> Span:
        symbol = match["currency"] or match["symbol"] or self._symbols.get((match["name"] or "").lower(), "")
        scale = self._scales.get(match["scale"] or "", 1)
        value: Hashable
        if match["words"]:
            value = spelled_value(match["words"], self._source)
            decimal = self._separators[1].decimal if self._separators[1] else "."
            numeral = self._small_words.get(value) or str(value).replace(".", decimal)
            numeral = numeral.capitalize() if match["words"].istitle() else numeral
        elif not symbol and scale == 1 and self._is_name(match):
            value = numeral = match["digits"]
        else:
            value, numeral = read_numeral(match["digits"], *self._separators, measured=bool(symbol))
        text = match["prefix"] + numeral
        if match["decade"]:
            text += self._target.decade_endings[0]
        if scale > 1:
            text += " " + self._target.scales[scale][value != 1]
        if match["name"]:
            text += " " + cldr.unit_names(self._target)[symbol][value != 1 or scale > 1]
        elif match["symbol"]:
            text += match.string[max(match.end("digits"), match.end("words"), match.end("scale")) : span.end]

        is_negative = match["prefix"].lower().startswith(("-", "−", "–", "minus"))
        values: list[Hashable] = [(is_negative, value, scale)]
        if isinstance(value, Decimal):
            values = [-value * scale if is_negative else value * scale]
            if not symbol and not match["prefix"] and 0 <= value <= 24 and value % 1 == 0 and scale == 1:
                values += _clock_values(int(value) * 60, exact=False)  # "Um acht" is "at eight o'clock".
        is_small = match["digits"] is None or (len(match["digits"]) <= 2 and match["digits"].isascii())
        synonyms = self._target.number_synonyms.get(values[0]) if match["words"] else None
        return span._replace(
            text=text,
            values=tuple(values),
            unit=_UNITS_THAT_ARE_MONEY.get(symbol, symbol),
            unit_name=match.string[match.start("name") : span.end] if match["name"] else "",
            easy=is_small and not match["symbol"] and not match["prefix"].strip("Mminus "),
            sought=rf"(?i)\b(?:{synonyms})\b" if synonyms and not symbol else "",
        )

    def _is_name(self, match: regex.Match[str]) -> bool:
        """Tell whether the word before a number makes it a version or the number of a section."""
        word = self._word_before(match)
        if self._label.fullmatch(word):
            return not match["digits"].isdigit()
        # Where nouns have no capitals, one marks a name: Python 3.11. Copied, that cannot be misread.
        is_product = self._source.code == "en" and (word == SLOT or (word.isalpha() and not word.islower()))
        has_decimals = "," not in match["digits"] and len(match["digits"].partition(".")[2]) in (1, 2)
        return is_product and has_decimals and word.lower() not in self._source.function_words

    def _ordinal(self, match: regex.Match[str], span: Span) -> Span:
        number = self._count(match["digits"] or match["words"])
        return span._replace(text=cldr.write_ordinal(number, self._target), values=(number,), easy=True)

    def _time(self, match: regex.Match[str], span: Span) -> Span | None:
        hour = self._count(match["hour"])
        groups = match.capturesdict()
        plus, minus, towards = (
            sum(map(self._count, groups.get(n, ()))) for n in ("plus", "minus", "towards")
        )
        period = "".join(groups.get("period", ())).lower()
        if hour > (12 if period else 24) or max(plus, minus) > 59 or not self._source.clock_parts:
            return None
        if period:
            hour = hour % 12 + 12 * (period == "p")
        minutes = hour * 60 + plus - minus + (towards and towards - 60)
        if minutes < 60 and (minus or towards):
            minutes = minutes % _NOON + _NOON * (hour == 1 or minutes < 0)  # "Halb eins" is 12:30.
        digits = f"{minutes // 60}:{minutes % 60:02}"
        values = _clock_values(minutes, exact=bool(period))
        if minutes % 60 == 0 and hour <= 12:
            values.append(hour)
        if since := "".join(groups.get("since", ())):
            hours, _, rest = since.replace(".", ":").partition(":")
            digits, values = f"{hours}:{rest or '00'}–{digits}", [match[0]]
        # Alone, 21:19 may as well be a score.
        is_bare = match[0][-1].isdigit() and match[0][0].isdigit() and ":" in match[0]
        return span._replace(
            text=match[0] if is_bare else self._target.clock_form.format(digits),
            wording=self._source.clock_form.format(digits) if minus or towards else match[0],
            values=tuple(values),
            easy=not since,
        )

    def _date(self, match: regex.Match[str], span: Span) -> Span | None:
        name, year = match["month"].rstrip("."), match["year"] or ""
        day, month = self._count(match["day"]), self._months.get(name) or int(name)
        if name.isdigit() and self._label.fullmatch(self._word_before(match)):
            return None
        doubtful = False
        if "/" in match[0]:
            doubtful = day != month and max(day, month) <= 12 and self._source.locale == self._source.code
            if month > 12 or (day <= 12 and cldr.puts_day_first(self._source)):
                day, month = month, day
        full_year = int(year) if len(year) == 4 else _LEAP_YEAR + int(year or 0)
        try:
            text = cldr.write_date(datetime.date(full_year, month, day), bool(year), self._target)
        except ValueError:
            return None
        if len(year) == 2:  # The century is not ours to add.
            text = text.replace(str(full_year), f"'{year}")
        return span._replace(text=text, values=((year, month, day),), doubtful=doubtful)


def _clock_values(minutes: int, exact: bool) -> list[Hashable]:
    """Unless it is exact, a time before 13:00 may be in either half of the day."""
    halves = [0] if exact or minutes >= _NOON + 60 else [0, _NOON]
    return [("time", (minutes + half) % _DAY_MINUTES) for half in halves]
