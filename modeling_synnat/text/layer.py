"""The text layer: from the text that people have to clean segments for the model, and back."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from .alphabet import Alphabet
from .attempts import Outcome, SegmentTranslator, TranslateSegments, needs_no_finishing
from .casing import Spellings
from .languages import find_language
from .laying import lay_marks
from .lexicon import Lexicon, NoLexicon
from .markers import MARKERS
from .masking import Segment
from .planning import Block, Planner
from .profile import Profile
from .wrapping import LineJoiner, Passage


class Checked(NamedTuple):
    """A translation, and whether a guarantee in it rests on a guess."""

    text: str
    guessed: bool


class TextLayer:
    """Translates any text through a function that handles only short, clean sentences. Thread-safe.

    Args:
        source_lang: The model's source language code, or None if it is unknown.
        target_lang: Its target language code, or None.
        alphabet: The characters that the model saw in training. Words with other letters are copied.
        max_tokens: The longest segment that the model translates well. A segment of up to twice as many
            bytes is passed on without counting.
        count_tokens: Gives the length of a segment in tokens.
        token_limit: The longest segment that the model accepts.
        glossary: Source terms and the target terms that must come out for them.
        markers: The private-use characters that the model has learnt to carry in place of protected spans.
            With none, it is shown short codes and ordinary words instead.
        spellings: Returns a map from casefolded words to their usual spelling. It is called whenever
            there are capitals to recase, so it should cache its result.
        lexicon: Which words translate which. Without it, words are aligned by spelling and position.
    """

    def __init__(
        self,
        source_lang: str | None,
        target_lang: str | None,
        *,
        alphabet: Collection[str],
        max_tokens: int,
        count_tokens: Callable[[str], int],
        token_limit: int = sys.maxsize,
        glossary: Mapping[str, str] | None = None,
        markers: str = MARKERS,
        spellings: Spellings | None = None,
        lexicon: Lexicon | None = None,
    ) -> None:
        if max_tokens < 1:
            raise ValueError(f"max_tokens must be at least 1, got {max_tokens}")
        self._profile = profile = Profile(
            find_language(source_lang),
            find_language(target_lang),
            Alphabet(alphabet),
            max_tokens,
            token_limit,
            count_tokens,
            markers,
            spellings or dict,
            lexicon or NoLexicon(),
        )
        self.line_joiner = LineJoiner(profile.source)
        self._planner = Planner(profile, glossary or {})
        self._translator = SegmentTranslator(profile)

    def translate(
        self, texts: Sequence[str], model: TranslateSegments, join_lines: bool = True
    ) -> list[Checked]:
        """Return one translation for each text, with as many lines, its marks and its protected spans.

        `model` is called with the plain sentences among the texts, then with the segments of the others, and again
        for those whose spans did not come through. With `join_lines`, a wrapped sentence is translated whole.
        """
        # A plain sentence is the commonest text, and it rarely needs any of the steps.
        plain = list(filter(self._planner.is_plain, texts))
        outputs = dict(zip(plain, model(plain), strict=True)) if plain else {}
        done = {text: Checked(out, False) for text, out in outputs.items() if needs_no_finishing(text, out)}

        def remaining(segments: list[str]) -> list[str]:
            if new := [segment for segment in segments if segment not in outputs]:
                outputs.update(zip(new, model(new), strict=True))
            return [outputs[segment] for segment in segments]

        if others := [text for text in texts if text not in done]:
            done.update(zip(others, self._translate(others, remaining, join_lines), strict=True))
        return [done[text] for text in texts]

    def _translate(self, texts: Sequence[str], model: TranslateSegments, join_lines: bool) -> list[Checked]:
        blocks: list[Block] = []
        plans = [
            [
                (passage, self._planner.plan(passage.text, blocks))
                for passage in self._passages(text, join_lines)
            ]
            for text in texts
        ]
        segments = [segment for block in blocks for segment in block.segments if segment.for_model]
        outcomes = iter(self._translator.translate(segments, model))
        done: list[Checked] = []
        for block in blocks:
            done.append(self._assemble(block, outcomes, done))
        return [
            Checked(
                "\n".join(
                    [passage.wrap("".join([done[n].text for n in numbers])) for passage, numbers in plan]
                ),
                any(done[n].guessed for _, numbers in plan for n in numbers),
            )
            for plan in plans
        ]

    def _passages(self, text: str, join_lines: bool) -> Iterator[Passage]:
        lines = text.split("\n")
        return self.line_joiner.passages(lines) if join_lines and len(lines) > 1 else map(Passage, lines)

    def _assemble(self, block: Block, outcomes: Iterator[Outcome], done: list[Checked]) -> Checked:
        """`done` holds the blocks before this one, its asides among them."""
        guessed, pieces = block.guessed, []
        for segment in block.segments:
            translation, is_guess = next(outcomes) if segment.for_model else Outcome(segment)
            spans = [s if s.inner is None else s._replace(text=done[s.inner].text) for s in translation.spans]
            guessed |= is_guess or any(
                s.doubtful or (s.inner is not None and done[s.inner].guessed) for s in spans
            )
            pieces.append((segment, Segment(translation.text.replace("'", block.apostrophe), spans)))
        if not block.marks:
            return Checked("".join([translation.written() for _, translation in pieces]), guessed)
        marks = [m if m.inner is None else m._replace(text=done[m.inner].text) for m in block.marks]
        text, is_guess = lay_marks(pieces, marks, self._profile.aligner)
        return Checked(
            text, guessed or is_guess or any(m.inner is not None and done[m.inner].guessed for m in marks)
        )
