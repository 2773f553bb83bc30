"""Sentences that are wrapped over several lines: joining them, and wrapping their translation again."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from .languages import Language
from .lines import clean
from .patterns import lazy_pattern, matched
from .segments import BULLETS
from .spans import mask_spans

_MARGIN = lazy_pattern(r"[ \t]*+(?:(?:>|//|#(?= +\p{Ll}))[ \t]*+)*+")
_MARKUP = lazy_pattern(r"""</?\w[^<>]*+>|[*_"„“”«»‚‘’()\[\]]""")
_ENDS_SENTENCE = lazy_pattern(r"(?r)[\p{Sentence_Terminal}…:]['\s\p{So}\p{Sk}\ufe0f]*+")
_INNER_END = lazy_pattern(r"\p{L}{3}[.!?] \p{Lu}")
# Cells, code and markup that ends a line.
_NO_PROSE = lazy_pattern(
    r"\S.*\t|[|={};]\s*$|^\s*(?:[|<]/?(?:p|li|t[dhr]|div|h\d| )|```)"
    r"|\| | = |(?:<br ?/?>|</(?:p|li|t[dh]|div|h\d)>|\\)\s*$"
)
_BROKEN_WORD = lazy_pattern(r"(?r)\p{L}{2}[-\xad]")
_SUSPENDED = ("und", "oder", "bzw.", "and", "or")  # Ein- und Ausgang
_SPACE = lazy_pattern(" ")
_PROSE_WIDTH, _PROSE_WORDS = 35, 7  # A shorter line without further evidence is a label or a heading.
_MAX_WIDTH = 200
_MAX_LINES = 200  # Of one run of lines in which no sentence ends.


class Passage(NamedTuple):
    """One line, or several as one."""

    text: str
    breaks: Sequence[str] = ()  # Each line end that was taken out, with the margin after it.
    lengths: Sequence[int] = ()  # Of its lines.

    def wrap(self, translation: str) -> str:
        """Break `translation` into as many lines, in about the same proportions."""
        if not self.breaks:
            return translation
        masked = mask_spans(translation)
        start, end = matched(_MARGIN, masked.text).end(), len(masked.text.rstrip())
        start = max(start, matched(BULLETS, masked.text).end() + 1)
        spaces = [match.start() for match in _SPACE.finditer(masked.text, start, end)]
        cuts: list[int] = []
        used, total = 0, sum(self.lengths)
        for number, length in enumerate(accumulate(self.lengths[: min(len(self.breaks), len(spaces))])):
            wanted, last = end * length / total, max(used, len(spaces) - len(self.breaks) + number)
            near = min(max(bisect_left(spaces, wanted), used), last)
            used = min(max(used, near - 1), near, key=lambda index: abs(spaces[index] - wanted)) + 1
            cuts += spaces[used - 1], spaces[used - 1] + 1
        first, *lines = (line.source() for line in masked.divide(cuts)[::2])
        lines += [""] * (len(self.breaks) - len(lines))
        return first + "".join(gap + line for gap, line in zip(self.breaks, lines, strict=True))


class LineJoiner:
    """Joins lines only on evidence: a line that is wrongly joined loses its place in a list or a corpus."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._dangling = lazy_pattern(rf"(?r){language.dangling}")
        self._greeting = lazy_pattern(language.greeting)

    def passages(self, lines: Iterable[str]) -> Iterator[Passage]:
        for run in self._runs(lines):
            start = 0
            for end in [*(n for n, joins in enumerate(self._joins(run), 1) if not joins), len(run)]:
                yield _as_passage(run[start:end])
                start = end

    def regroup(self, batches: Iterable[list[str]]) -> Iterator[list[str]]:
        """Move the last lines of a batch to the next one while their sentence may go on."""
        held: list[str] = []
        for batch in batches:
            *runs, held = self._runs([*held, *batch, "open"])
            held.pop()
            if runs:
                yield [line for run in runs for line in run]
        if held:
            yield held

    def _runs(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Yield lines up to each that ends a sentence. What is joined depends on nothing outside a run."""
        run: list[str] = []
        for line in lines:
            run.append(line)
            if len(run) == _MAX_LINES or not line.strip() or self._ends_sentence(_words(line)):
                yield run
                run = []
        if run:
            yield run

    def _ends_sentence(self, words: str) -> bool:
        return bool(_ENDS_SENTENCE.match(words)) and not self._dangling.match(words)

    def _joins(self, run: list[str]) -> list[bool]:
        """Tell for each line but the last whether the next one continues it."""
        if len(run) == 1:
            return []
        texts = list(map(_words, run))
        evidence = [
            self._evidence(*lines, *words)
            for lines, words in zip(pairwise(run), pairwise(texts), strict=True)
        ]
        width = max(len(line.rstrip()) for line in run)
        is_prose = any(evidence) or any(map(_INNER_END.search, texts[:-1]))
        joins: list[bool] = []
        for number, strong in enumerate(evidence):
            line, following = run[number].rstrip(), texts[number + 1].partition(" ")[0]
            is_full = width <= _MAX_WIDTH and len(line) + 1 + len(following) > width - 3
            # Otherwise it may be a sentence that lacks its full stop, before a short one.
            is_remainder = (
                texts[number + 1].count(" ") < 3 and following not in self._language.always_capitalised
            )
            is_likely = is_full and (
                (is_prose and width >= _PROSE_WIDTH) or (is_remainder and self._is_clause(texts[number]))
            )
            # Text without capitals is a tokenised corpus or a chat, where a small letter proves nothing.
            may_start = (number and joins[-1]) or not texts[number].islower()
            joins.append(bool(may_start and (strong or (strong is not None and is_likely))))

        # Joined lines must come to the end of a sentence, unless they are as long as prose.
        is_complete = self._ends_sentence(texts[-1])
        for number in reversed(range(len(joins))):
            is_complete = joins[number] = joins[number] and (
                is_complete or (texts[number].count(" ") >= _PROSE_WORDS and bool(evidence[number]))
            )
        return joins

    def _is_clause(self, text: str) -> bool:
        """Labels and headings have few function words."""
        first, *others = text.split(" ")
        return self._language.opens_sentence(first) and not self._language.function_words.isdisjoint(others)

    def _evidence(self, line: str, following: str, words: str, next_words: str) -> bool | None:
        """Return True if the sentence surely goes on, False if it may, and None if it does not."""
        margin = matched(_MARGIN, following).end()
        if (
            " " not in words
            or not next_words[:1].strip(".,;:!?-")
            or line.lstrip().startswith("#") != following.lstrip().startswith("#")
            or matched(BULLETS, following, margin).end() > margin
            or _NO_PROSE.search(line)
            or _NO_PROSE.search(following)
            or (words.count(" ") < 8 and words.endswith(",") and self._greeting.match(words))
        ):
            return None
        first = next_words.partition(" ")[0]
        if first[0].islower():
            return True
        if self._language.opens_sentence(first) and first not in self._language.always_capitalised:
            return None
        return words.endswith((",", ".", "-")) or self._dangling.match(words) is not None


def _words(line: str) -> str:
    return clean(_MARKUP.sub("", line[matched(_MARGIN, line).end() :]))


def _as_passage(lines: list[str]) -> Passage:
    if len(lines) == 1:
        return Passage(lines[0])
    texts, breaks = [lines[0]], []
    for line in lines[1:]:
        previous, margin = texts[-1].rstrip(), matched(_MARGIN, line).end()
        breaks.append(f"{texts[-1][len(previous) :]}\n{line[:margin]}")
        texts.append(line[margin:])
        if not _BROKEN_WORD.match(previous) or texts[-1].partition(" ")[0] in _SUSPENDED:
            texts[-2] = previous + " "
        else:
            texts[-2] = previous[:-1] if texts[-1][0].islower() else previous
    return Passage("".join(texts), breaks, list(map(len, texts)))
