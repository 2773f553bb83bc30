"""Translating segments until their spans come through, and finishing the best attempt."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .casing import capitalise, is_capitals, recase_capitals, recase_stressed_words
from .guises import Guise, Wardrobe, Way
from .lexicon import word_forms
from .lines import clean
from .markers import MARKERS
from .masking import SLOT, Kind, Segment, Span, fill, join
from .patterns import lazy_pattern
from .profile import Profile
from .recovering import Recovered, recover
from .restoring import restore
from .segments import cut_before_spans

logger = logging.getLogger(__name__)

TranslateSegments = Callable[[list[str]], list[str]]

_ATTEMPTS = 3
_PAUSES = ",:;"
_FULL_STOP = lazy_pattern(r"(?r)(?<!\.\p{L}?)\.")  # Not the end of "p.m." or of an ellipsis.
_PLAIN_OUTPUT = re.compile(r"[A-Za-zÀ-ž'-]++(?:,? [A-Za-zÀ-ž'-]++)*+[.!?]")
# A model has seen few of these, and tends to lose the words around their markers.
_DISTRACTING = (Kind.WORD, Kind.ADDRESS, Kind.TERM)


class Outcome(NamedTuple):
    translation: Segment
    guessed: bool = False


class _Attempt(NamedTuple):
    faults: int
    misfits: int
    recovered: Recovered
    guises: list[Guise]


@dataclass
class _Job:
    segment: Segment
    failures: list[int]
    guises: list[Guise] = field(default_factory=list)
    attempts: list[_Attempt] = field(default_factory=list)


def needs_no_finishing(source: str, output: str) -> bool:
    """A quick test for a plain sentence whose translation is one too."""
    return source[-1] in ".!?" and output[:1].isupper() and _PLAIN_OUTPUT.fullmatch(output) is not None


class SegmentTranslator:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._wardrobe = Wardrobe(profile)

    def translate(self, segments: Sequence[Segment], model: TranslateSegments) -> list[Outcome]:
        waiting = jobs = [_Job(segment, [0] * len(segment.spans)) for segment in segments]
        for _ in range(_ATTEMPTS):
            waiting = [job for job in waiting if self._dress(job)]
            outputs = model([self._model_input(job) for job in waiting]) if waiting else []
            waiting = [
                job for job, output in zip(waiting, outputs, strict=True) if not self._judge(job, output)
            ]

        best = [min(job.attempts, key=lambda attempt: attempt[:2], default=None) for job in jobs]
        outcomes = [self._finish(job.segment, attempt) for job, attempt in zip(jobs, best, strict=True)]
        # Where %s and %d have to change places and cannot, each at least stays with its own words.
        reordered = {
            number: cut_before_spans(job.segment, _positional(job.segment.spans)[1:])
            for number, job in enumerate(jobs)
            if job.segment.spans and any(_reorders(attempt.recovered) for attempt in job.attempts)
        }
        if reordered:
            wanted = [piece for pieces in reordered.values() for piece in pieces if piece.for_model]
            ready = iter(self.translate(wanted, model))
            for number, pieces in reordered.items():
                translation = join([next(ready).translation if p.for_model else p for p in pieces])
                outcomes[number] = Outcome(translation, guessed=True)
        return outcomes

    def _dress(self, job: _Job) -> bool:
        """Choose the next guises, and tell whether there is anything new to try."""
        if not job.segment.spans:
            return True
        earlier, job.guises = job.guises, self._wardrobe.dress(job.segment, job.failures)
        return job.guises != earlier

    def _model_input(self, job: _Job) -> str:
        profile = self._profile
        text = clean(job.segment.text)
        if is_capitals(text):
            text = recase_capitals(text, profile.source.code, profile.spellings)
        elif not text[1:].islower():
            text = recase_stressed_words(text, profile.spellings)
        if job.guises:
            text = fill(text, (recase_stressed_words(clean(g.shown), profile.spellings) for g in job.guises))
        return profile.alphabet.simplify(text)

    def _judge(self, job: _Job, output: str) -> bool:
        """Record an attempt, and tell whether it is the last that is needed."""
        segment = job.segment
        recovered = recover(output, segment, job.guises, self._profile)
        if not any(map(str.isalnum, recovered.text)) and not self._needs_no_word(job, recovered):
            job.failures = [count + 1 for count in job.failures]
            return not segment.spans
        misfits = 0
        if any(span.kind in _DISTRACTING for span in segment.spans):
            misfits = self._profile.aligner.count_misfits(*map(word_forms, (segment.text, recovered.text)))
        faults = len(recovered.failed) + recovered.invented
        job.attempts.append(_Attempt(faults, misfits, recovered, job.guises))
        # The spans that failed change their guise. If none did, so do those that may have done the harm.
        suspects = [
            i for i, span in enumerate(segment.spans) if recovered.invented or span.kind in _DISTRACTING
        ]
        for index in recovered.failed or suspects:
            job.failures[index] += 1
        return not segment.spans or not (faults or misfits) or _reorders(recovered)

    def _needs_no_word(self, job: _Job, recovered: Recovered) -> bool:
        """Tell whether the spans alone can be the whole translation, as "8:00" is of "acht Uhr"."""
        words = word_forms(job.segment.text)
        has_span = len(recovered.failed) < len(job.guises) or any(map(MARKERS.__contains__, recovered.text))
        return has_span and self._profile.source.function_words.issuperset(words)

    def _finish(self, segment: Segment, attempt: _Attempt | None) -> Outcome:
        if attempt is None:
            logger.warning(
                "The model gave no translation for %.80r; it is copied unchanged", segment.source()
            )
            return Outcome(Segment(segment.text, [s._replace(text=s.source) for s in segment.spans]), True)
        text, spans = _end_like_source(attempt.recovered.text, segment), attempt.recovered.spans
        if is_capitals(segment.text):
            text, spans = text.upper(), [s._replace(text=s.text.upper()) if s.easy else s for s in spans]
        else:
            text = self._begin_like_source(text, segment)
        if not spans:
            return Outcome(Segment(text), attempt.faults > 0)
        settled = {index for index, guise in enumerate(attempt.guises) if guise.way is Way.WORDING}
        translation = restore(text, clean(segment.text), spans, settled - attempt.recovered.failed)
        return Outcome(translation, attempt.faults > 0)

    def _begin_like_source(self, text: str, segment: Segment) -> str:
        if segment.text[0] not in _PAUSES:
            text = text.lstrip(_PAUSES + " ") or text
        if not segment.continues:
            return capitalise(text) if segment.text[0].isupper() and text[0].islower() else text
        target, first = self._profile.target, text.partition(" ")[0]
        is_stray_capital = target.opens_sentence(first) and first not in target.always_capitalised
        return text[0].lower() + text[1:] if is_stray_capital and segment.text[0].islower() else text


def _positional(spans: Sequence[Span]) -> list[int]:
    return [index for index, span in enumerate(spans) if span.positional]


def _reorders(recovered: Recovered) -> bool:
    """Tell whether the model changed the order of placeholders such as %s."""
    offsets = [
        at for index in _positional(recovered.spans) if (at := recovered.text.find(MARKERS[index])) >= 0
    ]
    return offsets != sorted(offsets)


def _end_like_source(output: str, segment: Segment) -> str:
    """Models learn from whole sentences, and so put a full stop after a greeting, a label or a clause too."""
    last = segment.text[-1]
    is_open = last.isalnum() or last in _PAUSES + SLOT or (segment.unfinished and last not in ".!?")
    if not is_open:
        return output.rstrip(".!?") + last if segment.unfinished and last != "." else output
    if _FULL_STOP.match(output) or (segment.unfinished and output[-1] in "!?" + _PAUSES):
        return output[:-1].rstrip(_PAUSES) + last * (last in _PAUSES)
    return output
