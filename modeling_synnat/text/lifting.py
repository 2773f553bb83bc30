"""Taking markup, quotation marks and asides out of a block, so that the model reads plain sentences."""

from bisect import bisect_left
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from .delimiters import DASH, QUOTES, Delimiter, find_delimiters
from .languages import Language
from .masking import SLOT, Kind, Segment, Span, fill, join
from .patterns import lazy_pattern

_ANY_WORD = lazy_pattern(rf"[\p{{L}}\p{{N}}{SLOT}]")
_ENDING = lazy_pattern(r"(?<=\p{L}{3}\()-?\p{Ll}{1,5}")  # Datei(en)
_TITLE = lazy_pattern(r"(?P<first>\p{Lu}\p{Ll}*+) [^.!?]++(?<!,)")
_MAX_TITLE = 300
_WITHIN_SENTENCE = lazy_pattern(r"(?r)[\p{L}\d] ")
_COMMA_AFTER_WORD = lazy_pattern(r"(?<![.!?].), ")
_COMMA_OF_SPEECH = Segment(SLOT, [Span(0, 0, ",", Kind.BREAK, ",")])
_SENTENCE_START = lazy_pattern(r"(?r)(?:^|[.!?:]) ?")


class Role(Enum):
    OPENS = auto()
    CLOSES = auto()
    FOLLOWS = auto()  # Stays after the word before it.


class Mark(NamedTuple):
    offset: int  # In the source of the plain block.
    text: str
    role: Role
    inner: int | None = None  # As in `Span`.


# Takes text to translate by itself, and whether it is a mere phrase. Returns the number of its block.
SetAside = Callable[[Segment, bool], int]


def lift_marks(
    block: Segment, source: Language, target: Language, set_aside: SetAside
) -> tuple[Segment, list[Mark]]:
    """Return the plain block and its marks. Those that open and close always nest."""
    delimiters = find_delimiters(block)
    return _Lifter(block, source, target, set_aside).lift(delimiters) if delimiters else (block, [])


class _Lifter:
    def __init__(self, block: Segment, source: Language, target: Language, set_aside: SetAside) -> None:
        self._block, self._text, self._slots = block, block.text, block.slots()
        self._source, self._target, self._set_aside = source, target, set_aside
        self._pieces: list[Segment] = []
        self._marks: list[Mark] = []
        self._read = 0  # How far the block has been read.
        self._length = 0  # Of the plain block's source so far.

    def lift(self, delimiters: list[Delimiter]) -> tuple[Segment, list[Mark]]:
        begun_earlier = unclosed = 0
        for delimiter in delimiters:
            if delimiter.start < self._read:
                continue
            partner = delimiter.partner
            if partner and not delimiter.opens and delimiter.family in QUOTES:
                self._close_quotation(partner, delimiter)
                continue
            self._keep_until(delimiter.start)
            if partner and delimiter.opens and self._is_aside(delimiter, partner):
                self._lift_aside(delimiter, partner)
            elif delimiter.stray and not partner:
                self._attach([Mark(0, delimiter.text, Role.FOLLOWS)], delimiter.end)
            else:
                self._lift(delimiter)
                if not partner:
                    unclosed += delimiter.opens
                    begun_earlier += not delimiter.opens
                elif delimiter.family in QUOTES:
                    self._hide_title(delimiter, partner)
        self._keep_until(len(self._text))
        # A mark whose partner lies beyond the block reaches to the block's edge.
        marks = [Mark(0, "", Role.OPENS)] * begun_earlier + self._marks
        return join(self._pieces), marks + [Mark(self._length, "", Role.CLOSES)] * unclosed

    def _cut(self, start: int, end: int) -> Segment:
        spans = self._block.spans[bisect_left(self._slots, start) : bisect_left(self._slots, end)]
        return Segment(self._text[start:end], spans)

    def _keep(self, piece: Segment) -> None:
        if piece.text:
            self._pieces.append(piece)
            self._length += len(piece.source())

    def _keep_until(self, end: int) -> None:
        self._keep(self._cut(self._read, end))
        self._read = end

    def _lift(self, delimiter: Delimiter) -> None:
        text = delimiter.text
        is_unsure = text in QUOTES and not delimiter.partner  # It may stand for inches.
        if delimiter.family in self._target.quotes and not (delimiter.is_markup or is_unsure):
            text = self._target.quotes[delimiter.family][not delimiter.opens]
        self._marks.append(Mark(self._length, text, Role.OPENS if delimiter.opens else Role.CLOSES))
        self._read = delimiter.end

    def _close_quotation(self, opener: Delimiter, closer: Delimiter) -> None:
        """Speech is translated apart from "he said", and its comma goes where the target language wants it."""
        was_inside = self._text[closer.start - 1] == "," and closer.start > self._read
        is_speech = (
            (was_inside or _COMMA_AFTER_WORD.match(self._text, closer.end))
            and _SENTENCE_START.match(self._text, 0, opener.start)
            and self._text.find(" ", opener.end, closer.start) >= 0
        )
        goes_inside = self._target.comma_inside_quotes if self._target.quotes else was_inside
        self._keep_until(closer.start - bool(is_speech and was_inside))
        if is_speech and goes_inside:
            self._keep(_COMMA_OF_SPEECH)
        self._lift(closer)
        if is_speech and not goes_inside:
            self._keep(_COMMA_OF_SPEECH)
        self._read += bool(is_speech and not was_inside)

    def _hide_title(self, opener: Delimiter, closer: Delimiter) -> None:
        """A quotation with a grammar of its own stands in a word's place: Das Buch heißt „Der alte Mann“."""
        if closer.start - opener.end > _MAX_TITLE or not _WITHIN_SENTENCE.match(join(self._pieces[-2:]).text):
            return
        inner = self._cut(opener.end, closer.start)
        title = _TITLE.fullmatch(fill(inner.text, (SLOT * (s.kind is not Kind.TAG) for s in inner.spans)))
        if title and self._source.opens_sentence(title["first"]):
            span = Span(0, len(inner.text), inner.source(), Kind.WORD, inner=self._set_aside(inner, False))
            self._keep(inner.hide([span]))
            self._read = closer.start

    def _is_aside(self, opener: Delimiter, closer: Delimiter) -> bool:
        is_empty = not _ANY_WORD.search(self._text, opener.end, min(closer.start, opener.end + 100))
        if opener.family == "(":
            return not self._text[closer.end : closer.end + 1].isalpha()  # Not "(un)möglich".
        if opener.family == "[":  # A few words are a label, or part of the sentence.
            return len(self._text[opener.end : min(closer.start, opener.end + 100)].split()) > 3 or is_empty
        is_note = opener.family in (DASH, "sup", "sub") or opener.text == "!["
        return is_note or is_empty

    def _lift_aside(self, opener: Delimiter, closer: Delimiter) -> None:
        inner = self._cut(opener.end, closer.start)
        if _ENDING.fullmatch(self._text, opener.end, closer.start):
            is_plural = inner.text.lstrip("-") in self._source.plural_endings and self._target.plural_endings
            content = Mark(0, self._target.plural_endings[0] if is_plural else inner.text, Role.FOLLOWS)
        else:
            is_phrase = not inner.text.endswith((".", "!", "?"))
            content = Mark(0, "", Role.FOLLOWS, self._set_aside(inner, is_phrase))
        opening, closing = (Mark(0, delimiter.text, Role.FOLLOWS) for delimiter in (opener, closer))
        self._attach([opening, content, closing], closer.end)

    def _attach(self, marks: list[Mark], end: int) -> None:
        """Add marks that follow a word, and take out the space that they would leave behind."""
        self._read = end
        last, following = self._pieces[-1].text[-1] if self._pieces else "", self._text[end : end + 1]
        if last == " ":
            piece = self._pieces.pop()
            self._pieces += [piece._replace(text=piece.text[:-1])] if len(piece.text) > 1 else []
            self._length -= 1
            passed = bisect_left(self._marks, self._length + 1, key=lambda mark: mark.offset)
            marks = [Mark(0, " ", Role.FOLLOWS), *self._marks[passed:], *marks]
            del self._marks[passed:]
        elif not last and following == " ":
            marks.append(Mark(0, " ", Role.FOLLOWS))
            self._read += 1
        self._marks += [mark._replace(offset=self._length) for mark in marks]
        if (last.isalnum() or last == " ") and following.isalnum():
            self._keep(Segment(" "))
