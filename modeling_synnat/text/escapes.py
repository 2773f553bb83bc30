"""Entities, backslash escapes and invisible characters: other ways to write the same text."""

import html
import json
import unicodedata

from .lines import INVISIBLE
from .masking import Kind, Segment
from .patterns import lazy_pattern

# Beside letters of other scripts they may be spelling, and such words are copied.
_INVISIBLE = lazy_pattern(rf"(?<![^\P{{L}}\p{{Latin}}])[{INVISIBLE}]++")
_DECOMPOSED_UMLAUT = lazy_pattern("[aouAOU]\u0308")
_TEXT = lazy_pattern(r"[\p{L}\p{M}\xad]+|(?![\x00-\x7f])[\p{P}\p{Sc}°]")


def unescape(block: Segment) -> tuple[Segment, str]:
    """Return the plain form of `block`, and how it writes an apostrophe.

    Escapes that stand for no part of a sentence, such as &amp; or &copy;, stay spans.
    """
    apostrophe, spans = "'", list(block.spans)
    for index, (slot, span) in enumerate(zip(block.slots(), spans, strict=True)):
        if span.kind is not Kind.ESCAPE:
            continue
        character = _decode(span.text)
        before, after = block.text[slot - 1 : slot].strip(), block.text[slot + 1 : slot + 2].strip()
        is_apostrophe = character == "'" and before and after.isalpha()
        if is_apostrophe:
            apostrophe = span.text
        if is_apostrophe or _TEXT.fullmatch(character) or (character.isspace() and before and after):
            spans[index] = span._replace(text=character)
        elif character in ("'", '"'):
            spans[index] = span._replace(kind=Kind.TAG, tag=character)
        else:
            spans[index] = span._replace(kind=Kind.SYMBOL)
    plain = Segment(block.text, spans).reveal(lambda span: span.kind is Kind.ESCAPE)
    text = plain.text
    if not text.isascii():
        text = _DECOMPOSED_UMLAUT.sub(lambda m: unicodedata.normalize("NFC", m[0]), _INVISIBLE.sub("", text))
    return Segment(text, plain.spans), apostrophe


def _decode(escape: str) -> str:
    if escape.startswith("\\u"):
        return json.loads(f'"{escape}"')
    return html.unescape(escape) if escape.startswith("&") else escape[1:]
