"""Which words of a translation stand for which words of its source: by lexicon, spelling and position."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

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
        likeness = _likeness(sources, targets)
        strengths = self._evidence(sources, targets, likeness)
        places = [(np.arange(len(side)) + 0.5) / len(side) for side in (sources, targets)]
        scores = (strengths + 0.001) * (1 - 0.7 * abs(places[0][:, None] - places[1]))
        candidates = np.argwhere(strengths)[np.argsort(-scores[strengths != 0], kind="stable")].tolist()
        evidence = strengths.tolist()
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

        links.update(dict.fromkeys(self._guess_links(sources, targets, likeness, target_of, linked), 0))
        return Alignment(links, scores.tolist())

    def _guess_links(
        self,
        sources: Sequence[Word],
        targets: Sequence[Word],
        likeness: np.ndarray,
        target_of: dict[int, int],
        linked: set[int],
    ) -> Iterator[tuple[int, int]]:
        """A word that is left goes with one that is near its neighbour's, of its class, and looks like it."""
        small = self._target.function_words
        free = {j: word.form in small for j, word in enumerate(targets) if j not in linked and not word.span}
        costs, expected = [], -1.0
        for i, word in enumerate(sources):
            expected = target_of.get(i, expected + len(targets) / len(sources))
            if i in target_of:
                continue
            alike, is_small = likeness[i].tolist(), word.form in self._source.function_words
            costs += [
                (abs(j - expected) + 4 * (is_small != other) - 16 * alike[j] ** 2, i, j)
                for j, other in free.items()
            ]
        waiting = set(range(len(sources)))
        for _, i, j in sorted(costs):
            if i in waiting and j in free:
                waiting.remove(i)
                del free[j]
                yield i, j

    def _evidence(self, sources: Sequence[Word], targets: Sequence[Word], likeness: np.ndarray) -> np.ndarray:
        evidence = likeness * (likeness >= _MIN_LIKENESS)
        forms = [word.form for word in targets]
        for word, row in zip(sources, evidence, strict=True):
            known = {} if word.span else self._translations(word.form)
            # Short words look alike by chance, so spelling counts little if the lexicon knows them.
            row *= 0.2 if known else 0.6
            for form in known.keys() & forms:
                row += [known[form] * (other == form) for other in forms]
        if not any(word.span for word in (*sources, *targets)):
            return evidence
        spans, others = (np.array([word.span for word in side], object) for side in (sources, targets))
        has_span = (spans != "")[:, None] | (others != "")
        return np.where(has_span, (1 + likeness) * (spans[:, None] == others), evidence)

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


def _likeness(sources: Sequence[Word], targets: Sequence[Word]) -> np.ndarray:
    """Dice's coefficient over the letter pairs of each source word and each target word."""
    padded = [f" {word.form[:40]} " for word in (*sources, *targets)]
    letters = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.int64)
    words = np.repeat(np.arange(len(padded)), list(map(len, padded)))
    within = words[:-1] == words[1:]
    pairs, columns = np.unique((letters[:-1] << 32 | letters[1:])[within], return_inverse=True)
    holds = np.zeros((len(padded), len(pairs)), np.float32)
    holds[words[1:][within], columns] = 1
    ours, theirs = holds[: len(sources)], holds[len(sources) :]
    # Unlike `@`, this starts no threads beside the engine's.
    shared = np.einsum("sp,tp->st", ours, theirs).astype(float)
    return 2 * shared / (ours.sum(1)[:, None] + theirs.sum(1))
