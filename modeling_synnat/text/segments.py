"""Dividing a line into blocks, and a block into segments: some for the model, and some to copy."""

from collections.abc import Callable, Iterator

from .masking import DECORATIONS, SLOT, Kind, Segment, Span, fill
from .patterns import lazy_pattern, matched
from .sentences import DECORATION, best_cut, sentence_ends

_LETTER = lazy_pattern(r"\p{L}")
_LABEL = lazy_pattern(r"\W*+(?:\p{Latin}|[ivx]{2,4})\W*+")  # Of an item: (a), (iv).
_MONTH = r"(?:Jan|Feb|März|Apr|Mai|Ju[nl]i|Aug|Sep|Okt|Nov|Dez)(?:uar|ruar|il|ust|tember|ober|ember)?\b"
BULLETS = lazy_pattern(
    rf"(?:[\s\p{{Cc}}]*+(?:[-–—*+•·>#|=]++|\[[ xX]\]"
    rf"|\(?(?:\d{{1,2}}|[a-z])\)|\d{{1,2}}\.(?!\s+{_MONTH}))(?=\s))*+"
)
_EDGE = rf"[\s\p{{Cc}}{DECORATION}]*+"
_LEADING, _TRAILING = lazy_pattern(_EDGE), lazy_pattern(rf"(?r){_EDGE}(?:\s[-*#|=]++{_EDGE})?")
# In chat, an emoji between two clauses does the work of a full stop.
_CLAUSE_END = lazy_pattern(r"(?<=(?:\p{L}+,? ){2}\p{L}+ ?)\ue000(?= \p{Lu}\p{L}*+,? \p{L})")
_NEXT_ELEMENT = lazy_pattern(r"(?<=\w\ue000)\ue000++[\p{Lu}\d]")  # <span>Name</span><span>Preis</span>
# Models drop these or turn them into words. The last is the end of speech: Kommst du? fragte sie.
_PAUSE = lazy_pattern(
    r"\0|(?:\.{3,}+|…)[.!?]*+,?|:(?!\S)|(?<!\S)[-–—]++(?=\s|$|\p{Lu})|—|(?<=[?!]),?(?= \p{Ll})"
)
_NO_SPACE = Segment(SLOT, [Span(0, 0, " ", Kind.SYMBOL)])


def split_blocks(line: Segment) -> list[Segment]:
    """Cut at the edges of cells, paragraphs and the like. What divides two blocks is a block too."""
    ends: list[int] = []
    for index, (slot, span) in enumerate(zip(line.slots(), line.spans, strict=True)):
        if span.kind is Kind.BREAK or (span.kind is Kind.EMOJI and _CLAUSE_END.match(line.text, slot)):
            ends += slot, slot + 1
        elif span.tag and span.text.startswith("</") and _NEXT_ELEMENT.match(line.text, slot + 1):
            following = line.spans[index + 1].tag
            ends += [slot + 1] * (following[:1].isalpha())
    return line.divide(ends) if ends else [line]


def split_bullets(block: Segment) -> list[Segment]:
    end = matched(BULLETS, block.text).end()
    return block.divide([end]) if end else [Segment(""), block]


class Segmenter:
    """`fits` tells whether a segment is short enough, and `is_translated` whether it needs no model."""

    def __init__(
        self, language: str | None, fits: Callable[[Segment], bool], is_translated: Callable[[str], bool]
    ) -> None:
        self._language, self._fits, self._is_translated = language, fits, is_translated

    def split(self, block: Segment, continues: bool) -> tuple[list[Segment], bool]:
        """Return segments whose sources make up the block's, and whether any is in the target language."""
        segments: list[Segment] = []
        found_translated = False
        for sentence in block.divide(list(sentence_ends(_outline(block), self._language))):
            pauses = _PAUSE.finditer(_outline(sentence))
            pieces = sentence.divide([end for pause in pauses for end in pause.span()])
            for number, piece in enumerate(pieces):
                if not _has_words(piece):
                    segments.append(piece)
                elif self._is_translated(piece.text):
                    segments.append(
                        Segment(piece.text, [span._replace(text=span.source) for span in piece.spans])
                    )
                    found_translated = True
                else:
                    continues = continues or (number > 0 and piece.text.lstrip()[0].islower())
                    segments += self._fitting(
                        piece._replace(continues=continues, unfinished=piece is not pieces[-1])
                    )
                    continues = False
        return segments, found_translated

    def _fitting(self, sentence: Segment) -> Iterator[Segment]:
        if not _has_words(sentence):
            yield sentence
            return
        # The model could only misplace the space and the emoji at both ends.
        outline = _outline(sentence)
        edges = matched(_LEADING, outline).end(), matched(_TRAILING, outline).start()
        before, core, after = sentence.divide(edges)
        yield before
        if len(core.text) == 1 or self._fits(core):
            yield core._replace(for_model=True, continues=sentence.continues, unfinished=sentence.unfinished)
        else:
            left, gap, right = core.divide(best_cut(core.text))
            yield from self._fitting(left._replace(continues=sentence.continues, unfinished=True))
            yield gap if gap.text else _NO_SPACE  # Two translations must not run together.
            yield from self._fitting(right._replace(continues=True, unfinished=sentence.unfinished))
        yield after


def cut_before_spans(segment: Segment, indices: list[int]) -> list[Segment]:
    """Cut a segment of the model's before each of the given spans. Every other piece is a gap."""
    slots = segment.slots()
    bounds: list[int] = []
    for index in indices:
        bounds += len(segment.text[: slots[index]].rstrip()), slots[index]
    pieces = segment.divide(bounds)
    return [
        piece._replace(
            for_model=_has_words(piece),
            continues=segment.continues or number > 0,
            unfinished=segment.unfinished or piece is not pieces[-1],
        )
        for number, piece in enumerate(pieces)
    ]


def _has_words(segment: Segment) -> bool:
    if _LETTER.search(segment.text):
        return len(segment.text) > 12 or bool(segment.spans) or not _LABEL.fullmatch(segment.text)
    return any(span.easy and span.source[0].isalpha() for span in segment.spans)


def _outline(segment: Segment) -> str:
    """Return the text, at the same length, with a hint at what each span is."""

    def hint(slot: int, span: Span) -> str:
        if span.kind is Kind.BREAK:
            return "\0"
        if span.kind in DECORATIONS:
            return DECORATION
        if segment.text[slot + 1 : slot + 2] == ".":  # A letter would read as an initial.
            return "9" if len(span.source) <= 3 and span.source.isdigit() else SLOT  # Perhaps an ordinal.
        return span.source[0] if span.easy else SLOT

    return fill(segment.text, map(hint, segment.slots(), segment.spans)) if segment.spans else segment.text
