"""The value of one number, in digits or in words."""

from decimal import Decimal
from functools import cache

import regex

from .languages import Language
from .patterns import any_of, lazy_pattern

# Digits that belong together: a number, a range, a score, a telephone number. A year is not a group.
NUMERAL = (
    r"\d++(?:[-–/.,:'’]\d++|\s[-–]\s\d++"
    r"|(?<!\p{L}\s(?:19|20)\d\d)[\x20\xa0\u2009\u202f]\d++(?!\w|\.\s\p{L}|[:.]\d\d(?!\d)))*+"
)
UNIT_SYMBOL = (
    r"(?:[TGMkhdcmµμn]?(?:m[²³23]?|[glLVJN]|[WA]h?|Hz|Pa|bar|cal|mol|bit)|[KkMGT]i?B|[mµμn]?s|min|h|t|ha|K"
    r"|mph|kph|rpm|ft|yd|mi|lbs?|oz|gal|psi|dpi|px|pt|dB|PS|hp|EUR|USD|GBP|CHF|JPY|°\s?[CF]|[°%‰\p{Sc}])"
    r"(?:/(?:[a-z]{1,3}[²³]?|kWh))?"
)
_RANGE = lazy_pattern(r"(\s?[-–]\s?)")
_ADDRESS = lazy_pattern(r"(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)(?:\.(?=\d)|$)){4}")
_MAX_DIGITS = 28  # What a Decimal computes with.

Separators = tuple[str, str]  # Between groups, and before decimals.


@cache
def _well_formed(separators: Separators) -> regex.Pattern[str]:
    group, decimal = map(regex.escape, separators)
    return regex.compile(
        rf"(?P<whole>0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?P<group>{group}|[\s'’])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*)"
        rf"(?:{decimal}(?P<decimals>[0-9]+))?"
    )


def read_numeral(
    numeral: str, source: Separators | None, target: Separators | None, *, measured: bool
) -> tuple[Decimal | str, str]:
    """Return the value and the target's spelling of a `NUMERAL`. Every digit stays.

    What is no single number has its digits and their order for a value. `measured` says that a unit follows.
    """
    if numeral.isdigit() and numeral.isascii() and len(numeral) <= _MAX_DIGITS:
        return Decimal(numeral), numeral
    if (
        not (source and target)
        or len(numeral) > _MAX_DIGITS
        or (_ADDRESS.fullmatch(numeral) and not measured)
    ):
        return numeral, numeral
    parts = _RANGE.split(numeral)
    numbers = [match for part in parts[::2] if (match := _well_formed(source).fullmatch(part))]
    if len(parts) > 3 or len(numbers) < len(parts[::2]):
        return numeral, numeral
    swap = str.maketrans(dict(zip(source, target, strict=True)))
    values = [Decimal(f"{''.join(filter(str.isdigit, n['whole']))}.{n['decimals'] or ''}") for n in numbers]
    return values[0] if len(values) == 1 else str(values), numeral.translate(swap)


@cache
def _parts(language: Language) -> regex.Pattern[str]:
    return regex.compile(any_of(language.number_parts))


def spelled_value(words: str, language: Language) -> Decimal:
    """Return the value of a cardinal or ordinal number in words."""
    thousands = rest = Decimal(0)
    for part in _parts(language).findall(words.casefold()):
        value = Decimal(language.number_parts[part])
        if value == 1000:
            thousands, rest = (rest or 1) * value, Decimal(0)
        elif value == 100:
            rest = (rest or 1) * value
        elif 10 < rest <= 20 and value >= 10:  # A year: nineteen eighty.
            rest = rest * 100 + value
        else:
            rest += value
    return thousands + rest if thousands or rest or words.lower() != "a" else Decimal(1)
