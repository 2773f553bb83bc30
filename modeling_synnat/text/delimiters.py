"""Finding the tags, brackets, quotation marks and dashes of a block, and which of them are pairs."""

from collections.abc import Iterator
from dataclasses import dataclass

from .masking import SLOT, Kind, Segment
from .patterns import lazy_pattern

DOUBLE_QUOTE, SINGLE_QUOTE, DASH, ELLIPSIS = '"', "'", "–", "…"
QUOTES = (DOUBLE_QUOTE, SINGLE_QUOTE)
_FAMILIES = {
    character: family
    for family, characters in {DOUBLE_QUOTE: '"„“”«»', SINGLE_QUOTE: "'‚‘’‹›", "(": "()", "[": "[]"}.items()
    for character in characters
}
_DELIMITER = lazy_pattern(
    rf"""["„“”«»()\[\]{SLOT}]|(?<!\w)['‚‘’‹›]|['‚‘’‹›](?!\w)"""
    r"|(?P<ellipsis>(?<=\w ?)(?:\.{3}|…)(?= ?\p{Ll}))"
)
# Before a number, a dash may be a sign.
_DASHED_ASIDE = lazy_pattern(
    r"(?P<opening>(?<=\S )[-–—] (?!\d)|(?<=\w)—)(?P<aside>(?:(?! [-–][ ,]| ?—)[^.!?:;]){2,200}+)"
    r"(?P<closing> [-–—](?=,| \D)|—(?=\w))"
)
_REACH = 8  # How many marks that are never closed may lie within a pair.


@dataclass(eq=False)
class Delimiter:
    start: int
    end: int
    text: str
    family: str  # The name of a tag, or the plain form of a punctuation mark. Empty for a void tag.
    is_markup: bool = False
    opens: bool = False
    partner: "Delimiter | None" = None
    stray: bool = False  # Has no partner here, and a pair prevents one beyond the block.


def find_delimiters(block: Segment) -> list[Delimiter]:
    """Return them in order. Pairs nest. What stands in a word's place, as a lone tag may, is left out."""
    text = block.text
    found = sorted([*_dashes(text), *_marks(block)], key=lambda delimiter: delimiter.start)
    # Tags pair up first, so that no punctuation mark can make valid markup invalid.
    _pair([d for d in found if d.is_markup and d.family not in QUOTES], text)
    found = [d for d in found if d.partner or not _is_like_a_word(d, text)]
    _pair(found, text)
    return [d for d in found if d.partner or d.family not in (SINGLE_QUOTE, DASH)]


def _marks(block: Segment) -> Iterator[Delimiter]:
    spans = iter(block.spans)
    for match in _DELIMITER.finditer(block.text):
        if match["ellipsis"]:
            yield Delimiter(match.start(), match.end(), match[0], ELLIPSIS)
        elif match[0] != SLOT:
            yield Delimiter(match.start(), match.end(), match[0], _FAMILIES[match[0]], opens=match[0] in "([")
        elif (span := next(spans)).kind is Kind.TAG:
            opens = not span.tag.startswith("/")
            yield Delimiter(
                match.start(), match.end(), span.text, span.tag.lstrip("/"), is_markup=True, opens=opens
            )


def _dashes(text: str) -> Iterator[Delimiter]:
    for match in _DASHED_ASIDE.finditer(text):
        # Between names, dashes make a list: Berlin - Hamburg - Köln.
        if not (match["aside"][0].isupper() and text[match.end() + 1 : match.end() + 2].isupper()):
            yield Delimiter(match.start("opening"), match.end("opening"), match["opening"], DASH, opens=True)
            yield Delimiter(match.start("closing"), match.end("closing"), match["closing"], DASH)


def _is_like_a_word(delimiter: Delimiter, text: str) -> bool:
    if not delimiter.is_markup or delimiter.family in QUOTES:
        return False
    before, after = text[delimiter.start - 1 : delimiter.start], text[delimiter.end : delimiter.end + 1]
    if not delimiter.family:
        return not before.strip() or after.isalnum()
    return not (after.isalnum() or after == SLOT if delimiter.opens else before.strip())


def _pair(delimiters: list[Delimiter], text: str) -> None:
    stack: list[Delimiter] = []
    for delimiter in delimiters:
        delimiter.stray = delimiter.family in ("", ELLIPSIS)
        if delimiter.stray:
            continue
        is_quote = delimiter.family in QUOTES
        depth = _depth_of_opener(delimiter, stack) if is_quote or not delimiter.opens else 0
        if is_quote:
            delimiter.opens = _opens_quotation(delimiter, text, is_open=depth > 0)
        if delimiter.opens:
            stack.append(delimiter)
        elif depth:
            opener, *skipped = stack[-depth:]
            del stack[-depth:]
            opener.partner, delimiter.partner = delimiter, opener
            for other in skipped:
                other.stray = True
        else:
            delimiter.stray = bool(stack)


def _depth_of_opener(closer: Delimiter, stack: list[Delimiter]) -> int:
    """Return 1 if the opener is on top of the stack, and 0 if there is none within reach."""
    for depth, opener in enumerate(reversed(stack), 1):
        if closer.partner:
            if opener is closer.partner:
                return depth
        elif opener.partner or depth > _REACH:
            break
        elif opener.family == closer.family:
            return depth
    return 0


def _opens_quotation(quote: Delimiter, text: str, is_open: bool) -> bool:
    before, after = text[quote.start - 1 : quote.start].strip(), text[quote.end : quote.end + 1].strip()
    if quote.text in "„‚" or (not before and after.isalnum()):
        return True
    if is_open or before.isalnum():
        return False
    return not before or after.isalnum() or (after == SLOT and before not in ".!?,")
