"""Dividing a masked line into the segments that the model translates and the text that is copied."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import regex

from .patterns import lazy_pattern
from .sentences import DECORATION, best_cut, sentence_ends
from .spans import DECORATIONS, SLOT, Kind, Span, fill, unpaired_tags


class Segment(NamedTuple):
    text: str  # Masked: one SLOT for each span.
    spans: Sequence[Span] = ()
    unfinished: bool = False  # Its sentence goes on in the next segment.

    def unmasked(self) -> str:
        return fill(self.text, (span.text for span in self.spans))

    def divide(self, offsets: Sequence[int]) -> list["Segment"]:
        pieces, used = [], 0
        for start, end in zip([0, *offsets], [*offsets, len(self.text)], strict=True):
            count = self.text.count(SLOT, start, end)
            pieces.append(Segment(self.text[start:end], self.spans[used : used + count], self.unfinished))
            used += count
        return pieces


Part = str | Segment  # A string is copied to the output.

_LETTER = lazy_pattern(r"\p{L}")
_SLOTS = lazy_pattern(SLOT)
_MONTH = r"(?:Jan|Feb|März|Apr|Mai|Ju[nl]i|Aug|Sep|Okt|Nov|Dez)(?:uar|ruar|il|ust|tember|ober|ember)?\b"
_BULLETS = lazy_pattern(
    rf"(?:[\s\p{{Cc}}]*+(?:[-–—*+•·>#|=]++|\[[ xX]\]"
    rf"|\(?(?:\d{{1,2}}|[a-z])\)|\d{{1,2}}\.(?!\s+{_MONTH}))(?=\s))*+"
)
_EDGE = rf"[\s\p{{Cc}}{DECORATION}]*+"
_LEADING, _TRAILING = lazy_pattern(_EDGE), lazy_pattern(rf"(?r){_EDGE}(?:\s[-*#|=]++{_EDGE})?")
# In chat, an emoji between two clauses does the work of a full stop.
_CLAUSE_END = lazy_pattern(r"(?<=(?:\p{L}+,? ){2}\p{L}+ ?)\ue000(?= \p{Lu}\p{L}*+,? \p{L})")
_SPAN_WITH_PUNCTUATION = lazy_pattern(rf"(?<![^\p{{L}}\p{{M}}\s])[^\p{{L}}\p{{M}}\s{SLOT}]*+{SLOT}\P{{L}}*+")


class Segmenter:
    def __init__(self, language: str | None, max_spans: int, fits: Callable[[str], bool]) -> None:
        self._language = language
        self._max_spans = max_spans
        self._fits = fits

    def split_line(self, line: Segment) -> Iterator[Part]:
        for block in line.divide(_block_ends(line)):
            if not _LETTER.search(block.text):
                yield block.unmasked()
                continue
            bullets, body = block.divide([_matched(_BULLETS, block.text).end()])
            yield bullets.text
            for sentence in body.divide(list(sentence_ends(_outline(body), self._language))):
                yield from self.split_sentence(sentence)

    def split_sentence(self, sentence: Segment) -> Iterator[Part]:
        """Yield parts whose segments are short enough and need no more markers than there are."""
        if not _LETTER.search(sentence.text):
            yield sentence.unmasked()
            return
        before, core, after = _peel(sentence)
        yield before.unmasked()
        if core.spans and not self._max_spans:
            yield from self._split_around_spans(core)
        elif len(core.text) == 1 or (len(core.spans) <= self._max_spans and self._fits(core.text)):
            yield core
        else:
            left, gap, right = core.divide(best_cut(core.text))
            yield from self.split_sentence(left._replace(unfinished=True))
            yield gap.text or " "  # Two translations must not run together.
            yield from self.split_sentence(right)
        yield after.unmasked()

    def _split_around_spans(self, core: Segment) -> Iterator[Part]:
        offsets = [offset for match in _SPAN_WITH_PUNCTUATION.finditer(core.text) for offset in match.span()]
        *pieces, last = core.divide(offsets)
        for piece in pieces:
            yield from self.split_sentence(piece._replace(unfinished=True))
        yield from self.split_sentence(last)


def _block_ends(line: Segment) -> list[int]:
    ends: list[int] = []
    for slot, span in zip(_SLOTS.finditer(line.text), line.spans, strict=True):
        if span.kind is Kind.BREAK or (
            span.kind is Kind.EMOJI and _CLAUSE_END.match(line.text, slot.start())
        ):
            ends += slot.span()
    return ends


def _outline(segment: Segment) -> str:
    """Return the text, at the same length, with a hint at what each span is."""

    def hint(span: Span) -> str:
        if span.kind in DECORATIONS:
            return DECORATION
        return "9" if len(span.text) == 3 and span.text.isdigit() else SLOT  # An ordinal: zum 100. Mal.

    return fill(segment.text, map(hint, segment.spans))


def _peel(sentence: Segment) -> list[Segment]:
    """Split off the space, emoji and wrapping tags at both ends: the model could only misplace them."""
    outline = _outline(sentence)
    start, end = _matched(_LEADING, outline).end(), _matched(_TRAILING, outline).start()
    pieces = sentence.divide([start, end])
    if unpaired_tags(pieces[1].spans):
        # A tag whose partner is inside marks a word, and must be free to move with it.
        wider_start = start - (outline[start - 1 : start] == DECORATION)
        wider_end = end + (outline[end : end + 1] == DECORATION)
        for offsets in ([wider_start, end], [start, wider_end], [wider_start, wider_end]):
            wider = sentence.divide(offsets)
            if not unpaired_tags(wider[1].spans):
                return wider
    return pieces


def _matched(pattern: regex.Pattern[str], text: str) -> regex.Match[str]:
    match = pattern.match(text)
    assert match, "the pattern also matches the empty string"
    return match
