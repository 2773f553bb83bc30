"""Text in which one character stands for each stretch that the model must not rewrite."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

# It is private-use, so in user text it is itself part of a span.
SLOT = "\ue000"


class Kind(Enum):
    WORD = auto()  # Plays the part of a word: an identifier, a placeholder, a title.
    ADDRESS = auto()  # A word that almost any character glued to it would change.
    TERM = auto()  # From the glossary.
    FOREIGN = auto()  # A word with a letter that the model never saw.
    ABBREVIATION = auto()
    NUMBER = auto()
    ORDINAL = auto()
    TIME = auto()
    DATE = auto()
    SYMBOL = auto()
    EMOJI = auto()
    TAG = auto()
    BREAK = auto()  # What ends a segment, such as </li>, <br> or the edge of a cell.
    ESCAPE = auto()  # Another way to write a character: &ouml;.


DECORATIONS = frozenset({Kind.SYMBOL, Kind.EMOJI, Kind.TAG})
QUANTITIES = frozenset({Kind.NUMBER, Kind.ORDINAL, Kind.TIME, Kind.DATE})


class Span(NamedTuple):
    start: int  # In the text where it was found.
    end: int
    text: str  # What comes out.
    kind: Kind
    source: str = ""  # What it stands for; `Segment.hide` fills this in.
    tag: str = ""  # The tag that it opens ("b") or closes ("/b").
    positional: bool = False  # Holds a placeholder such as %s, which is filled by its order.
    wording: str = ""  # Source-language text in which a model could translate it itself.
    easy: bool = False  # Even a small model should be shown the wording first.
    sought: str = ""  # A pattern for the right translations of the wording.
    values: tuple[Hashable, ...] = ()  # Of a quantity: its value, then others that are as right.
    unit: str = ""  # As a symbol.
    unit_name: str = ""  # If the source spells it out.
    doubtful: bool = False  # The source can be read in two ways.
    inner: int | None = None  # The number of a block, whose translation comes out in place of `text`.


class Segment(NamedTuple):
    text: str  # One SLOT for each span.
    spans: Sequence[Span] = ()
    for_model: bool = False  # Otherwise it is copied, with the text of its spans.
    continues: bool = False  # Its sentence began earlier.
    unfinished: bool = False  # Its sentence goes on.

    def source(self) -> str:
        return fill(self.text, (span.source for span in self.spans)) if self.spans else self.text

    def written(self) -> str:
        return fill(self.text, (span.text for span in self.spans)) if self.spans else self.text

    def slots(self) -> list[int]:
        """Return the offset of each span's slot."""
        if not self.spans:
            return []
        return [offset - 1 for offset in accumulate(len(text) + 1 for text in self.text.split(SLOT)[:-1])]

    def divide(self, offsets: Sequence[int]) -> list["Segment"]:
        if not offsets:
            return [Segment(self.text, self.spans)]
        pieces, used = [], 0
        for start, end in zip([0, *offsets], [*offsets, len(self.text)], strict=True):
            count = self.text.count(SLOT, start, end)
            pieces.append(Segment(self.text[start:end], self.spans[used : used + count]))
            used += count
        return pieces

    def hide(self, found: Iterable[Span]) -> "Segment":
        """Put a slot in place of each of `found`, which are in order and may cover earlier slots."""
        new = list(found)
        if not new:
            return self
        *pieces, last = self.divide([offset for span in new for offset in (span.start, span.end)])
        spans: list[Span] = []
        for before, covered, span in zip(pieces[::2], pieces[1::2], new, strict=True):
            spans += *before.spans, span._replace(source=covered.source())
        return Segment(SLOT.join(piece.text for piece in [*pieces[::2], last]), [*spans, *last.spans])

    def reveal(self, chosen: Callable[[Span], bool]) -> "Segment":
        """Turn the chosen spans into ordinary text."""
        kept = [span for span in self.spans if not chosen(span)]
        if len(kept) == len(self.spans):
            return self
        return Segment(fill(self.text, (span.text if chosen(span) else SLOT for span in self.spans)), kept)


def join(segments: Sequence[Segment]) -> Segment:
    return Segment("".join(s.text for s in segments), [span for s in segments for span in s.spans])


def fill(masked: str, fillers: Iterable[str]) -> str:
    """Return `masked` with the next of `fillers` in each `SLOT`."""
    first, *others = masked.split(SLOT)
    return first + "".join(filler + text for text, filler in zip(others, fillers, strict=False))
