"""The text layer: from the text that people have to clean segments for the model, and back."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence

from .alphabet import Alphabet
from .casing import Spellings, is_capitals, recase_capitals, recase_stressed_words
from .glossary import TermFinder
from .lines import INVISIBLE, clean
from .markers import MARKERS
from .patterns import lazy_pattern
from .restoring import restore
from .segments import Part, Segment, Segmenter
from .small_numbers import lost_numbers, protect_numbers
from .spans import SLOT, Span, fill, find_spans, mask, merge_neighbours

logger = logging.getLogger(__name__)

TranslateSegments = Callable[[list[str]], list[str]]

_INVISIBLE = lazy_pattern(f"[{INVISIBLE}]+")
_PRIVATE_USE = lazy_pattern(r"\p{Co}")
_BEFORE_WORD = lazy_pattern(r"(?<!\S)\p{Co}(?=[\p{L}\d])")
_PAUSES = ",:;"
_FULL_STOP = lazy_pattern(r"(?r)(?<!\.\p{L}?)\.")  # Not the end of "p.m." or of an ellipsis.
_MAX_CHARACTERS_PER_TOKEN = 16  # A segment longer than this allows is cut without counting.


class _PlainSegment(Segment):
    """A whole line that the model can take as it stands."""

    __slots__ = ()


class TextLayer:
    """Translates any text through a function that handles only short, clean sentences. Thread-safe.

    Args:
        language: The model's source language code, or None if it is unknown.
        alphabet: The characters that the model saw in training. Words with other letters are copied.
        max_tokens: The longest segment that the model translates well. A segment of up to twice as many
            bytes is passed on without counting.
        count_tokens: Gives the length of a segment in tokens.
        glossary: Source terms and the target terms that must come out for them.
        markers: The private-use characters that the model carries through in place of protected spans.
            With none, the text between the spans is translated piece by piece.
        spellings: Returns a map from casefolded words to their usual spelling. It is called whenever
            there are capitals to recase, so it should cache its result.
    """

    def __init__(
        self,
        language: str | None,
        *,
        alphabet: Collection[str],
        max_tokens: int,
        count_tokens: Callable[[str], int],
        glossary: Mapping[str, str] | None = None,
        markers: str = MARKERS,
        spellings: Spellings | None = None,
    ) -> None:
        if max_tokens < 1:
            raise ValueError(f"max_tokens must be at least 1, got {max_tokens}")
        self._language = language.replace("_", "-").partition("-")[0].lower() if language else None
        self._alphabet = Alphabet(alphabet)
        self._max_tokens = max_tokens
        self._count_tokens = count_tokens
        self._terms = TermFinder(glossary) if glossary else None
        self._markers = markers
        self._spellings: Spellings = spellings or dict
        self._segmenter = Segmenter(self._language, len(markers), self._fits)

    def translate(self, texts: Sequence[str], translate_segments: TranslateSegments) -> list[str]:
        """Return one translation for each text, with its line structure and its protected spans.

        `translate_segments` is called once with the segments of all texts (not at all if there are none),
        and once more for those whose translation lost a small number.
        """
        return self._render([self._plan(text) for text in texts], translate_segments, check_numbers=True)

    def _plan(self, text: str) -> list[Part]:
        parts: list[Part] = []
        for line in text.split("\n"):
            if self._is_plain(line):
                parts.append(_PlainSegment(line))
            elif line:
                spans = self._find_spans(line)
                masked = Segment(_INVISIBLE.sub("", mask(line, spans)), spans)
                parts += filter(None, self._segmenter.split_line(masked))
            parts.append("\n")
        parts.pop()
        return parts

    def _is_plain(self, line: str) -> bool:
        return (
            len(line) <= _MAX_CHARACTERS_PER_TOKEN * self._max_tokens
            and self._alphabet.is_plain(line)
            and not (self._terms and self._terms.may_match(line))
            and self._fits(line)
        )

    def _fits(self, text: str) -> bool:
        if len(text) > _MAX_CHARACTERS_PER_TOKEN * self._max_tokens:
            return False
        return (
            len(text.encode()) <= 2 * self._max_tokens or self._count_tokens(clean(text)) <= self._max_tokens
        )

    def _find_spans(self, line: str) -> list[Span]:
        spans: list[Span] = []
        start = 0
        for span in find_spans(line):
            spans += self._alphabet.find_unseen(line, start, span.start)
            spans.append(span)
            start = span.end
        spans += self._alphabet.find_unseen(line, start, len(line))
        if self._terms:
            spans = self._terms.overlay(line, spans)
        return merge_neighbours(line, spans)

    def _render(
        self, plans: list[list[Part]], translate: TranslateSegments, check_numbers: bool
    ) -> list[str]:
        segments = [part for plan in plans for part in plan if not isinstance(part, str)]
        outputs = translate([self._model_input(segment) for segment in segments]) if segments else []
        results: list[str] = []
        retries: dict[int, list[Part]] = {}
        for segment, output in zip(segments, outputs, strict=True):
            output = self._tidy(output, len(segment.spans))
            if not any(map(str.isalnum, output)):
                source = segment.unmasked()
                logger.warning("The model gave no translation for %.80r; it is copied unchanged", source)
                results.append(source)
                continue
            if check_numbers and (lost := lost_numbers(segment.text, output)):
                retries[len(results)] = list(self._segmenter.split_sentence(protect_numbers(segment, lost)))
            results.append(self._finish(segment, output))
        if retries:
            retried = self._render(list(retries.values()), translate, check_numbers=False)
            for index, result in zip(retries, retried, strict=True):
                results[index] = result
        ready = iter(results)
        return ["".join([part if isinstance(part, str) else next(ready) for part in plan]) for plan in plans]

    def _model_input(self, segment: Segment) -> str:
        text = clean(segment.text)
        if isinstance(segment, _PlainSegment):
            return text
        text = self._alphabet.simplify(text)
        if is_capitals(text):
            text = recase_capitals(text, self._language, self._spellings)
        else:
            text = recase_stressed_words(text, self._spellings)
        text = fill(text, self._markers)
        # Glued to an opening tag, a word would lose its space and be cut into pieces that mean nothing.
        opening = {
            m for m, span in zip(self._markers, segment.spans, strict=False) if span.opens and not span.closes
        }
        return (
            _BEFORE_WORD.sub(lambda match: match[0] + " " * (match[0] in opening), text) if opening else text
        )

    def _tidy(self, output: str, span_count: int) -> str:
        """Rid the model's output of line breaks and invented markers."""
        if not output.isprintable():  # Private-use characters are not printable.
            used = self._markers[:span_count]
            output = _PRIVATE_USE.sub(lambda match: match[0] if match[0] in used else " ", output)
        return clean(output)

    def _finish(self, segment: Segment, output: str) -> str:
        output = _end_like_source(output, segment)
        if isinstance(segment, _PlainSegment):
            return output
        if is_capitals(segment.text):
            output = output.upper()
        return restore(output, clean(segment.text), segment.spans, self._markers) if segment.spans else output


def _end_like_source(output: str, segment: Segment) -> str:
    """Models learn from whole sentences, and so put a full stop after a greeting, a label or a clause too."""
    last = segment.text[-1]
    is_open = last.isalnum() or last in _PAUSES + SLOT or (segment.unfinished and last != ".")
    if not is_open or not _FULL_STOP.match(output):
        return output
    return output[:-1].rstrip(_PAUSES) + last if last in _PAUSES else output[:-1]
