"""How a language writes numbers, dates and units, by CLDR. Import it late: Babel takes 30 ms to load."""
# ruff: noqa: SIM905

import datetime
from functools import cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError, dates, numbers, units

from .languages import Language

# Spans of time are left to the model: their wording depends on the sentence, as in "vor drei Jahren".
_UNITS = """length-kilometer length-meter length-centimeter length-millimeter length-mile length-yard
    length-foot length-inch area-square-kilometer area-square-meter area-square-mile area-square-foot
    area-hectare volume-cubic-meter volume-liter volume-milliliter volume-gallon mass-tonne mass-kilogram
    mass-gram mass-milligram mass-microgram mass-pound mass-ounce speed-kilometer-per-hour
    speed-mile-per-hour angle-degree temperature-celsius temperature-fahrenheit concentr-percent power-watt
    power-kilowatt power-megawatt electric-volt energy-kilowatt-hour energy-calorie digital-kilobyte
    digital-megabyte digital-gigabyte digital-terabyte""".split()
_CURRENCIES = ["EUR", "USD", "GBP", "CHF", "JPY"]


class Separators(NamedTuple):
    group: str
    decimal: str


@cache
def _locale(name: str | None) -> Locale | None:
    try:
        return Locale.parse(name) if name else None
    except (UnknownLocaleError, ValueError):
        return None


def _locale_with_rules(language: Language) -> Locale:
    return _locale(language.locale) or Locale.parse(language.code)


@cache
def separators(language: Language) -> Separators | None:
    locale = _locale(language.locale)
    return (
        Separators(numbers.get_group_symbol(locale), numbers.get_decimal_symbol(locale)) if locale else None
    )


def _unit_name(unit: str, count: int, locale: Locale, length: str = "long") -> str:
    name = units.format_unit(count, unit, length, locale=locale)  # type: ignore[arg-type]
    return " ".join(name.removeprefix(str(count)).split())


@cache
def unit_names(language: Language) -> dict[str, tuple[str, str]]:
    """Map the symbols of common units and currencies to their singular and plural."""
    locale, english = _locale_with_rules(language), Locale("en")
    names = {
        _unit_name(unit, 2, english, "short"): (_unit_name(unit, 1, locale), _unit_name(unit, 2, locale))
        for unit in _UNITS
    }
    for code in _CURRENCIES:
        # People leave out the country: "US-Dollar", "Swiss francs".
        singular, plural = (
            numbers.get_currency_name(code, count, locale).replace("-", " ").split()[-1] for count in (1, 2)
        )
        names[numbers.get_currency_symbol(code, english)] = singular, plural
    return names


@cache
def unit_symbols(language: Language) -> dict[str, str]:
    """Map each name of a unit, in small letters, to its symbol. English names come in American and British spelling."""
    variants = [Language("en", "en_US"), Language("en", "en_GB")] if language.code == "en" else [language]
    return {
        name.lower(): symbol
        for variant in variants
        for symbol, names in unit_names(variant).items()
        for name in names
    } | dict(language.unit_names)


@cache
def months(language: Language) -> dict[str, int]:
    locale = _locale_with_rules(language)
    return {
        name.rstrip("."): number
        for width in ("wide", "abbreviated")
        for number, name in dates.get_month_names(width, locale=locale).items()  # type: ignore[arg-type]
    }


def weekdays(language: Language) -> list[str]:
    """Return their names from Monday on."""
    names = dates.get_day_names(locale=_locale_with_rules(language))
    return [names[day] for day in range(7)]


def puts_day_first(language: Language) -> bool:
    return dates.get_date_format("short", _locale_with_rules(language)).pattern.startswith("d")


def write_date(date: datetime.date, with_year: bool, language: Language) -> str:
    locale = _locale_with_rules(language)
    if with_year:
        return dates.format_date(date, "long", locale)
    return dates.format_skeleton("MMMMd", date, locale=locale)


def write_ordinal(number: int, language: Language) -> str:
    return f"{number}{language.ordinal_endings[_locale_with_rules(language).ordinal_form(number)]}"
