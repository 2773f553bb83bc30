"""Where sentences end, and where one that is too long is best cut."""

from collections.abc import Iterator

import sentencex

from .masking import SLOT
from .patterns import lazy_pattern

# Stands for a tag or a symbol in the text given to `sentence_ends`, as `SLOT` does for a word.
DECORATION = "\ue001"

_INNER_STOP = lazy_pattern(
    r"[\p{Sentence_Terminal}…](?=[^\p{L}\p{N}\p{Sentence_Terminal}]*+[\p{L}\p{N}\ue000])"
)
# sentencex never splits inside a quotation, however many sentences it holds, so it is shown none.
_HIDDEN = lazy_pattern(rf"[\"„“”«»‚‹›{DECORATION}\s\p{{Cc}}]|(?<!\p{{L}})['‘’]|['‘’](?!\p{{L}})")
_SMALL_START = lazy_pattern(r"(?<=[.!?] )\p{Ll}")
_NUMBER_START = lazy_pattern(r"\d(?<=(?:\p{L}{5}\.|[!?]) .)")  # After too long a word for "Kap. 5".
_CONTINUATION = lazy_pattern(r"[,;:)]|(?:[-–—] )?\p{Ll}")  # „Kommst du?“ fragte sie.
_SPACE = lazy_pattern(r"\s")
# sentencex is quadratic in the number of brackets, so it reads a long line in overlapping windows.
_WINDOW, _CONTEXT = 2000, 100

# German nouns are capitalised, so a capital after "2." proves nothing. A capitalised function word does.
_OPENER = (
    r"(?:D(?:e[mnrs]|ie|as|ies(?:e[mnrs]?)?|u|a|ann|anach|abei|amit|aher|amals|arum|azu|eshalb|enn|och|ort)"
    r"|E(?:r|s|rst|in(?:e[mnrs]?)?)|Ich|Sie|Wir|Ihr|Man|(?:[MDSK]ein|Unser|Ihr)e?|I[mn]|A[mnb]|Auf|Aus|Bei|Bis"
    r"|Für|Mit|Nach|Seit|Um|Vo[mnr]|Zu[mr]?|Und|Oder|Aber|Als|Also|Auch|Alle|Alles|Außerdem|Bitte|Heute|Gestern"
    r"|Hier|Jetzt|Leider|Nicht|Noch|Nun|Nur|Schon|So|Trotzdem|W(?:as|er|ie|o|ann|arum|enn|eil)|Ist|Sind|Hast)\b"
)
_STARTS_SENTENCE = lazy_pattern(_OPENER)
_ORDINAL = lazy_pattern(r"(?r)(?<![\p{L}\d])(?:\d{1,3}|[IVX]{1,5})\.")
_ABBREVIATION = lazy_pattern(
    r"(?ri)\b(?:abb|abs|allg|anm|bspw|bzgl|bzw|ca|dipl|dt|ehem|einschl|engl|entspr|ev|evtl|exkl|fa|geb|gem|ggf"
    r"|hbf|inkl|ing|insb|jh|kath|lt|mind|mwst|nr|rd|sog|std|stellv|tel|tsd|ugs|urspr|vgl|zzgl|\p{L}*str)\."
)
# Abbreviations that can close a sentence, and words that sentencex takes for abbreviations.
_MISSED_END = lazy_pattern(rf"\b(?:usw|etc|Art|Jan|Chr|Co|Mio|Mrd|(?<!\. ?)[A-Z])\. ++(?={_OPENER})")


def sentence_ends(text: str, language: str | None) -> Iterator[int]:
    """Yield, in order, the offsets at which one sentence of `text` ends and another follows."""
    if not _INNER_STOP.search(text):
        return
    # sentencex splits only before a capital.
    shown = _NUMBER_START.sub("X", _HIDDEN.sub(" ", text))
    if text.islower():  # Typed without capitals, so their absence says nothing.
        shown = _SMALL_START.sub("X", shown)
    starts = set(_library_starts(shown, language or "en"))
    if language == "de":
        starts.update(match.end() for match in _MISSED_END.finditer(shown))
    previous = 0
    for start in sorted(starts):
        end = previous + len(shown[previous:start].rstrip())
        previous = start
        if start >= len(shown) or _CONTINUATION.match(shown, start):
            continue
        if language == "de" and _is_false_end(shown, end, start):
            continue
        # Quotes and tags before the first space close this sentence; those after it open the next.
        if space := _SPACE.search(text, end, start):
            yield space.start()
        elif shown[end - 1] in "。！？":
            yield start


def _library_starts(text: str, language: str) -> Iterator[int]:
    for window in range(0, len(text), _WINDOW):
        offset = max(0, window - _CONTEXT)
        for sentence in sentencex.get_sentence_boundaries(
            language, text[offset : window + _WINDOW + _CONTEXT]
        ):
            start = offset + sentence["end_index"]
            if window < start <= window + _WINDOW:
                yield start


def _is_false_end(text: str, end: int, start: int) -> bool:
    before = text[max(0, end - 40) : end]
    if _ORDINAL.match(before):
        return not _STARTS_SENTENCE.match(text, start)
    return _ABBREVIATION.match(before) is not None


# Best first. Each match is the gap between the two pieces.
_CUTS = [
    lazy_pattern(pattern)
    for pattern in (
        r"[;:]\s+|\s[-–—]\s+",
        r",\s+",
        r"\s(?=(?:und|oder|aber|sowie|and|or|but|because|which|while)\s)",
        r"(?<![\d.])\s+",
        r"\s+",
        rf"(?<=[^\p{{L}}\p{{N}}{SLOT}])(?!\p{{M}})",
    )
]


def best_cut(text: str) -> tuple[int, int]:
    """Return the start and end of the gap near the middle of `text` at which it is best cut in two."""
    middle = len(text) // 2
    reach = min(len(text) // 3, 200)
    for pattern in _CUTS:
        if gaps := [match.span() for match in pattern.finditer(text, max(1, middle - reach), middle + reach)]:
            return min(gaps, key=lambda gap: abs(gap[0] - middle))
    return middle, middle
