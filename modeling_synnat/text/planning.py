"""From a line to its blocks: the segments for the model, and all that is needed to put them together."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from .abbreviations import AbbreviationFinder
from .detection import TargetDetector
from .escapes import unescape
from .lifting import Mark, lift_marks
from .lines import clean
from .masking import SLOT, Kind, Segment, fill
from .profile import Profile
from .segments import Segmenter, split_blocks, split_bullets
from .spans import mask_spans, merge_neighbours
from .terms import term_finders

_MAX_CHARACTERS_PER_TOKEN = 16  # A segment longer than this allows is cut without counting.
_STAND_IN_TOKENS = 12  # The most that a span can grow by when it is shown in another way.
_MAX_DEPTH = 8  # Of asides within asides. Each level reads its text again.


class Block(NamedTuple):
    segments: Sequence[Segment]
    marks: Sequence[Mark] = ()
    apostrophe: str = "'"  # As the block writes it.
    guessed: bool = False


class Planner:
    def __init__(self, profile: Profile, glossary: Mapping[str, str]) -> None:
        self._profile = profile
        self._max_characters = _MAX_CHARACTERS_PER_TOKEN * profile.max_tokens
        self._marked_terms, self._terms = term_finders(glossary)
        languages = profile.source, profile.target
        self._abbreviations = AbbreviationFinder(*languages, profile.spellings, profile.lexicon)
        self._is_translated = TargetDetector(*languages, profile.lexicon).is_translated
        self._segmenter = Segmenter(profile.source.code, self._fits, self._is_translated)

    def plan(self, line: str, blocks: list[Block]) -> list[int]:
        """Add the blocks of `line` to `blocks`, each after its asides. Return the numbers that make the line."""
        if self.is_plain(line):
            return [_add(blocks, Block([Segment(line, for_model=True)]))]
        masked = Segment(line) if self._profile.alphabet.is_plain(line) else mask_spans(line)
        return [self._plan_block(blocks, 0, block, False) for block in split_blocks(masked)]

    def is_plain(self, line: str) -> bool:
        """A quick test for the commonest case, in which the steps below would change nothing."""
        return (
            5 < len(line) <= self._max_characters
            and self._profile.alphabet.is_plain(line)
            and not self._profile.may_hold_number(line)
            and not self._abbreviations.may_end(line)
            and not self._terms.may_match(line)
            and not self._is_translated(line)
            and self._fits_text(line, 0)
        )

    def _plan_block(self, blocks: list[Block], depth: int, raw: Segment, continues: bool) -> int:
        if depth > _MAX_DEPTH or not raw.text.strip() or (raw.spans and raw.spans[0].kind is Kind.BREAK):
            return _add(blocks, Block([raw], guessed=depth > _MAX_DEPTH))
        first_aside = len(blocks)
        block, apostrophe = unescape(raw)
        bullets, block = split_bullets(
            self._marked_terms.hide(block).reveal(lambda span: span.kind is Kind.NUMBER)
        )
        set_aside = partial(self._plan_block, blocks, depth + 1)
        block, marks = lift_marks(block, self._profile.source, self._profile.target, set_aside)
        marks = [mark._replace(offset=mark.offset + len(bullets.text)) for mark in marks]
        marked_bullets, block = split_bullets(block)
        block = self._hide_spans(block)
        before = len(bullets.text) + len(marked_bullets.text)
        block = merge_neighbours(block, {mark.offset - before for mark in marks})
        segments, found_translated = self._segmenter.split(block, continues)
        everything = [*segments, *(s for aside in blocks[first_aside:] for s in aside.segments)]
        if found_translated and not any(segment.for_model for segment in everything):
            return _add(blocks, Block([Segment(raw.source())]))
        return _add(
            blocks, Block([s for s in (bullets, marked_bullets, *segments) if s.text], marks, apostrophe)
        )

    def _hide_spans(self, block: Segment) -> Segment:
        block = self._terms.hide(block)
        if self._profile.may_hold_number(block.text):
            block = block.hide(self._profile.source_reader.find(block.text, certain=True))
        for find in (
            self._abbreviations.find,
            self._abbreviations.find_acronyms,
            self._profile.alphabet.find_unseen,
        ):
            block = block.hide(find(block.text))
        return block

    def _fits(self, segment: Segment) -> bool:
        profile = self._profile
        if len(segment.spans) > profile.max_spans or len(segment.text) > self._max_characters:
            return False
        text = fill(segment.text, (span.wording if span.easy else SLOT for span in segment.spans))
        return self._fits_text(text, len(segment.spans))

    def _fits_text(self, text: str, span_count: int) -> bool:
        profile = self._profile
        room = profile.token_limit - _STAND_IN_TOKENS * span_count
        if len(text.encode()) <= min(2 * profile.max_tokens, room):
            return True
        return profile.count_tokens(clean(text)) <= min(profile.max_tokens, room)


def _add(blocks: list[Block], block: Block) -> int:
    blocks.append(block)
    return len(blocks) - 1
