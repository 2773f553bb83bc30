"""Laying the marks that were lifted from a block onto its translation."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from .alignment import Aligner, Alignment, find_words
from .lifting import Mark, Role
from .masking import Segment
from .patterns import lazy_pattern, matched

_QUOTE = lazy_pattern(r"\p{Quotation_Mark}")
_PUNCTUATION = lazy_pattern(r"[.,;:!?…]*+")


class _Placed(NamedTuple):
    offset: int  # In the translation.
    order: tuple[int, ...]  # Among the marks at that offset.
    text: str


@dataclass(eq=False)
class _Pair:
    """Its marks, by their number. One of them may lie in another piece."""

    opener: int | None
    closer: int | None = None
    parent: "_Pair | None" = None
    depth: int = 0
    start: int = 0  # In the translation.
    end: int = 0

    @property
    def is_tied(self) -> bool:
        """To an edge of the piece."""
        return self.opener is None or self.closer is None


def lay_marks(
    pieces: Sequence[tuple[Segment, Segment]], marks: Sequence[Mark], aligner: Aligner
) -> tuple[str, bool]:
    """Join the translations of a block's pieces, with its marks. Also tell whether a place was guessed."""
    texts, guessed = [], False
    start = used = 0
    for segment, translation in pieces:
        source, text = segment.source(), translation.written()
        end, first = start + len(source), used
        # Between two pieces, a mark that opens belongs to the later one.
        while source and used < len(marks):
            if marks[used].offset > end or (marks[used].offset == end and marks[used].role is Role.OPENS):
                break
            used += 1
        own = [mark._replace(offset=mark.offset - start) for mark in marks[first:used]]
        if own and source != text:
            piece = _Piece(segment, translation, own, aligner)
            text = _insert(text, sorted(piece.place_marks()))
            guessed |= piece.guessed
        elif own:
            text = _insert(text, (_Placed(mark.offset, (), mark.text) for mark in own))
        texts.append(text)
        start = end
    return "".join([*texts, *(mark.text for mark in marks[used:])]), guessed


def _insert(text: str, marks: Iterable[_Placed]) -> str:
    parts: list[str] = []
    done = 0
    for mark in marks:
        parts += text[done : mark.offset], mark.text
        done = mark.offset
    return "".join(parts) + text[done:]


class _Piece:
    """One segment and its translation."""

    def __init__(self, segment: Segment, translation: Segment, marks: list[Mark], aligner: Aligner) -> None:
        self._marks, self._aligner = marks, aligner
        self._source, self._text = segment.source(), translation.written()
        self._sources = find_words(segment, (span.source for span in segment.spans))
        offsets = [mark.offset for mark in marks]
        # In "**30** km", a mark lies within a span.
        divided = [
            word.span
            for word in self._sources
            if word.span and bisect_right(offsets, word.start) < bisect_left(offsets, word.end)
        ]
        if divided:
            self._sources = find_words(segment, (span.source for span in segment.spans), divided)
        self._targets = find_words(translation, (span.text for span in translation.spans), divided)
        self.guessed = False

    @cached_property
    def _alignment(self) -> Alignment:
        return self._aligner.align(self._sources, self._targets)

    def place_marks(self) -> list[_Placed]:
        pairs, holders = self._pair_up()
        owners: list[_Pair | None] = [None] * len(self._targets)
        placed = {}
        for pair in sorted(pairs, key=self._turn):
            placed.update(self._place_pair(pair, owners))
        for number, (mark, holder) in enumerate(zip(self._marks, holders, strict=True)):
            if number not in placed:
                placed[number] = self._place_after_word(number, mark, holder)
        return list(placed.values())

    def _turn(self, pair: _Pair) -> tuple[bool, int, bool]:
        """Pairs with the least freedom choose first, and quotation marks before markup, which means less."""
        is_quote = pair.opener is not None and _QUOTE.fullmatch(self._marks[pair.opener].text)
        return not pair.is_tied, pair.depth, not is_quote

    def _pair_up(self) -> tuple[list[_Pair], list[_Pair | None]]:
        """Return the pairs that hold a word, and for each mark the innermost of them around it."""
        steps = [(mark.role is Role.OPENS) - (mark.role is Role.CLOSES) for mark in self._marks]
        begun_earlier = -min(0, *accumulate(steps))
        pairs = [_Pair(None) for _ in range(begun_earlier)]
        stack = pairs.copy()
        for number, mark in enumerate(self._marks):
            if mark.role is Role.OPENS:
                stack.append(_Pair(number))
                pairs.append(stack[-1])
            elif mark.role is Role.CLOSES:
                stack.pop().closer = number
        pairs = [pair for pair in pairs if pair.is_tied or self._words_within(pair)]

        opened = {pair.opener: pair for pair in pairs}
        holders: list[_Pair | None] = []
        current = None
        for number in range(-begun_earlier, len(self._marks)):
            if pair_here := pairs[number + begun_earlier] if number < 0 else opened.get(number):
                pair_here.parent, pair_here.depth = current, current.depth + 1 if current else 0
                current = pair_here
            elif current and current.closer == number:
                current = current.parent
            holders.append(current)
        return pairs, holders[begun_earlier:]

    def _bounds(self, pair: _Pair) -> tuple[int, int]:
        start = 0 if pair.opener is None else self._marks[pair.opener].offset
        return start, len(self._source) if pair.closer is None else self._marks[pair.closer].offset

    def _words_within(self, pair: _Pair) -> range:
        start, end = self._bounds(pair)
        first = bisect_right(self._sources, start, key=lambda word: word.end)
        return range(
            first, bisect_left(self._sources, end, key=lambda word: word.start) if start < end else 0
        )

    def _place_pair(self, pair: _Pair, owners: list[_Pair | None]) -> dict[int, _Placed]:
        inside = self._words_within(pair)
        free = [j for j, owner in enumerate(owners) if owner is pair.parent]
        if owners and not free and not pair.is_tied:
            # There are more marks than words, so it shares a word with another.
            free = [self._likeliest(inside, range(len(owners)))]
            pair.parent = owners[free[0]]
        parent = pair.parent or _Pair(None, None, depth=-1, end=len(self._text))
        pair.depth = parent.depth + 1
        pair.start = pair.end = 0 if pair.opener is None else len(self._text)
        if inside and free:
            words = self._choose_words(pair, inside, free)
            owners[words.start : words.stop] = [pair] * len(words)
            start, end = self._targets[words[0]].start, self._targets[words[-1]].end
            source_start, source_end = self._bounds(pair)
            if source_end > self._sources[inside[-1]].end:
                end = self._past_punctuation(end)
            pair.start = parent.start if source_start == 0 and words[0] == 0 else start
            pair.end = parent.end if pair.closer is None else min(end, parent.end)
        places = [(pair.opener, pair.start, (1, pair.depth)), (pair.closer, pair.end, (0, -pair.depth, 0))]
        return {n: _Placed(at, (*order, n), self._marks[n].text) for n, at, order in places if n is not None}

    def _choose_words(self, pair: _Pair, inside: range, free: list[int]) -> range:
        """Return the run of free words that holds the most of what was `inside`, and the least of the rest."""
        if len(inside) == len(self._sources) and len(free) == len(self._targets):
            return range(len(free))
        gains = [-0.01] * len(self._targets)
        for (i, j), strength in self._alignment.links.items():
            gains[j] += (1 if strength else 0.2) * (1 if i in inside else -0.8)
        # A mark at an edge of the source leans to that edge.
        if len(inside) > 1:
            gains[0] += 0.5 * (inside.start == 0)
            gains[-1] += 0.5 * (inside.stop == len(self._sources))
        best, chosen = -math.inf, range(0)
        total, first, previous = 0.0, free[0], free[0] - 1
        for j in free:
            if j != previous + 1 or (total < 0 and pair.opener is not None):
                total, first = 0.0, j
            total, previous = total + gains[j], j
            if total > best and (pair.closer is not None or j == free[-1]):
                best, chosen = total, range(first, j + 1)
        if best <= 0 and not pair.is_tied:
            j = self._likeliest(inside, free)
            return range(j, j + 1)
        self.guessed |= not any(
            strength and i in inside and j in chosen for (i, j), strength in self._alignment.links.items()
        )
        return chosen

    def _likeliest(self, inside: range, candidates: Iterable[int]) -> int:
        self.guessed = True
        return max(candidates, key=lambda j: max(self._alignment.scores[i][j] for i in inside))

    def _place_after_word(self, number: int, mark: Mark, holder: _Pair | None) -> _Placed:
        depth = holder.depth + 1 if holder else 0
        previous = bisect_left(self._sources, mark.offset, key=lambda word: word.start) - 1
        if previous < 0 or not self._targets:
            return _Placed(0, (1, depth, number), mark.text)
        word = self._sources[previous]
        after_punctuation, is_last = mark.offset > word.end, previous == len(self._sources) - 1
        # At the end of a sentence, a remark is about all of it, unless it follows a name or a number.
        if is_last and (after_punctuation or not (word.span or self._source[word.start].isupper())):
            end = self._targets[-1].end
        else:
            links = self._alignment.links
            i, j = max((link for link in links if link[0] <= previous), default=(-1, 0))
            is_sure = i == previous and bool(links[i, j])
            end = self._targets[j if is_sure or not is_last else -1].end
            self.guessed |= not (is_sure or is_last)
        end = self._past_punctuation(end) if after_punctuation else end
        return _Placed(end, (0, -depth, 1, number), mark.text)

    def _past_punctuation(self, offset: int) -> int:
        return matched(_PUNCTUATION, self._text, offset).end()
