"""Which words of a translation stand for which words of its source: by lexicon, spelling and position."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from .languages import Language
from .lexicon import WORD, Lexicon, word_form
from .masking import SLOT, Segment
from .patterns import lazy_pattern

_PART = lazy_pattern(r"\S+")
_MIN_LIKENESS = 0.5
_MIN_PART = 4  # Letters in a part of a compound.
_SURE_TRANSLATION = 0.35


class Word(NamedTuple):
    start: int
    end: int
    form: str
    span: str = ""  # The source of the span that it belongs to.


class Alignment(NamedTuple):
    links: dict[tuple[int, int], float]  # From (source, target) to a strength; 0 if by position alone.
    scores: list[list[float]]  # For every source word and target word.


def find_words(segment: Segment, texts: Iterable[str], divided: Iterable[str] = ()) -> list[Word]:
    """Return the words of `segment` with `texts` in its slots. A span is one word, unless it is `divided`."""
    words: list[Word] = []
    offset, divided = 0, set(divided)
    for between, text, span in zip(
        segment.text.split(SLOT), [*texts, ""], [*segment.spans, None], strict=True
    ):
        words += (Word(offset + m.start(), offset + m.end(), word_form(m[0])) for m in WORD.finditer(between))
        offset += len(between)
        if span:
            parts = [m.span() for m in _PART.finditer(text)] if span.source in divided else [(0, len(text))]
            words += (Word(offset + a, offset + b, word_form(text[a:b]), span.source) for a, b in parts)
            offset += len(text)
    return words


class Aligner:
    def __init__(self, source: Language, target: Language, lexicon: Lexicon) -> None:
        self._source, self._target, self._lexicon = source, target, lexicon

    def align(self, sources: Sequence[Word], targets: Sequence[Word]) -> Alignment:
        evidence = self._evidence(sources, targets)
        scores = [
            [
                (strength + 0.001) * (1 - 0.7 * abs((i + 0.5) / len(sources) - (j + 0.5) / len(targets)))
                for j, strength in enumerate(row)
            ]
            for i, row in enumerate(evidence)
        ]
        candidates = [(i, j) for i, row in enumerate(evidence) for j, strength in enumerate(row) if strength]
        candidates.sort(key=lambda pair: -scores[pair[0]][pair[1]])
        links: dict[tuple[int, int], float] = {}
        target_of: dict[int, int] = {}
        linked: set[int] = set()
        for i, j in candidates:
            if i not in target_of and j not in linked:
                links[i, j], target_of[i] = evidence[i][j], j
                linked.add(j)
        # One word may stand for two: "Bahnhof" for "train station", "aren't" for "bist nicht".
        for i, j in candidates:
            if i not in target_of or (j not in linked and abs(target_of[i] - j) == 1):
                links[i, j] = evidence[i][j]
                target_of.setdefault(i, j)
                linked.add(j)

        links.update(dict.fromkeys(self._guess_links(sources, targets, target_of, linked), 0))
        return Alignment(links, scores)

    def _guess_links(
        self, sources: Sequence[Word], targets: Sequence[Word], target_of: dict[int, int], linked: set[int]
    ) -> Iterator[tuple[int, int]]:
        """A word that is left goes with one that is near its neighbour's, of its class, and looks like it."""
        free = {
            j: _letter_pairs(word.form) for j, word in enumerate(targets) if j not in linked and not word.span
        }
        costs, expected = [], -1.0
        for i, word in enumerate(sources):
            expected = target_of.get(i, expected + len(targets) / len(sources))
            if i in target_of:
                continue
            pairs, is_small = _letter_pairs(word.form), word.form in self._source.function_words
            for j, others in free.items():
                differs = is_small != (targets[j].form in self._target.function_words)
                costs.append((abs(j - expected) + 4 * differs - 16 * _likeness(pairs, others) ** 2, i, j))
        waiting = set(range(len(sources)))
        for _, i, j in sorted(costs):
            if i in waiting and j in free:
                waiting.remove(i)
                del free[j]
                yield i, j

    def _evidence(self, sources: Sequence[Word], targets: Sequence[Word]) -> list[list[float]]:
        target_pairs = [_letter_pairs(word.form) for word in targets]
        rows = []
        for word in sources:
            known, pairs = {} if word.span else self._translations(word.form), _letter_pairs(word.form)
            row = []
            for other, other_pairs in zip(targets, target_pairs, strict=True):
                likeness = _likeness(pairs, other_pairs)
                if word.span or other.span:
                    row.append(1 + likeness if word.span == other.span else 0)
                else:
                    # Short words look alike by chance, so spelling counts little if the lexicon knows them.
                    by_spelling = likeness * (0.2 if known else 0.6) if likeness >= _MIN_LIKENESS else 0
                    row.append(known.get(other.form, 0) + by_spelling)
            rows.append(row)
        return rows

    def _translations(self, form: str) -> Mapping[str, float]:
        """An unknown word gets the translations of its longest known start and end."""
        if known := self._lexicon.translations(form):
            return known
        lengths = range(min(len(form) - 1, 20), _MIN_PART - 1, -1)
        parts = ((form[:length] for length in lengths), (form[-length:] for length in lengths))
        found = (next(filter(None, map(self._lexicon.translations, side)), {}) for side in parts)
        return {word: strength / 2 for table in found for word, strength in table.items()}

    def count_misfits(self, sources: Sequence[str], targets: Sequence[str]) -> int:
        """Count the source forms whose usual translation is missing, and the target forms that translate none."""
        present, tables = set(targets), list(filter(None, map(self._translations, sources)))
        lost = sum(max(table.values()) >= _SURE_TRANSLATION and present.isdisjoint(table) for table in tables)
        return lost + len(present.difference(sources, self._target.function_words, *tables)) if tables else 0


def _letter_pairs(form: str) -> set[tuple[str, str]]:
    return set(pairwise(f" {form[:40]} "))


def _likeness(pairs: set[tuple[str, str]], others: set[tuple[str, str]]) -> float:
    return 2 * len(pairs & others) / (len(pairs) + len(others))
