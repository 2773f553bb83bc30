"""Putting protected spans back into a translation, whatever the model did with their markers."""

from collections.abc import Container, Sequence

from .markers import MARKERS
from .masking import SLOT, Kind, Segment, Span
from .patterns import lazy_pattern

_WORD_START = lazy_pattern(r"(?<!\S)\S")
_FINAL_PUNCTUATION = lazy_pattern(r"(?r)[.!?…\"”»]*")
_LOOSE_SPACE = lazy_pattern(r" (?= |[.,](?: |$))")
# Text that would read as more of the span, if it touched the span's end or start.
_EXTENDS_END = lazy_pattern(r"[\w\p{M}]|[.,:]\d")
_EXTENDS_START = lazy_pattern(r"(?r)[\w\p{M}]|\d[.,:]|(?<!\S)[.,]")
_EXTENDS_ADDRESS_END = lazy_pattern(r"(?![.,;:!?)\]>\"'”“’»…]*+(?: |$))")
_EXTENDS_ADDRESS_START = lazy_pattern(r"(?r)(?<![ (\[<\"„“«]|^|(?:^| )['‘])")


def restore(translation: str, source: str, spans: Sequence[Span], settled: Container[int]) -> Segment:
    """Return `translation` with every span exactly once.

    `source` is the masked segment. In `translation`, which is clean, `MARKERS[i]` stands for `spans[i]` any
    number of times. The model wrote the `settled` spans out itself, so the spaces around them are right.
    """
    markers, slots = MARKERS[: len(spans)], Segment(source, spans).slots()
    for marker, slot in zip(markers, slots, strict=True):
        translation = _place_once(translation, marker, source, slot)
    offsets = sorted(map(translation.index, markers))
    order = [markers.index(translation[offset]) for offset in offsets]
    # These mean what they do by their order.
    order = _sort_among(
        order, {i for i, span in enumerate(spans) if span.positional or span.kind is Kind.TAG}
    )
    texts = [
        translation[a + 1 : b] for a, b in zip([-1, *offsets], [*offsets, len(translation)], strict=True)
    ]

    for place, index in enumerate(order):
        span, slot = spans[index], slots[index]
        before, after = texts[place], texts[place + 1]
        if span.text.endswith(".") and not after.startswith(".."):
            after = after.removeprefix(".")
        if index not in settled:
            # A neighbouring span counts as a digit, the worst case.
            before = _part_before(before, "0" * (place > 0), span, source[slot - 1 : slot])
            after = _part_after(after, "0" * (place + 1 < len(order)), span, source[slot + 1 : slot + 2])
        texts[place], texts[place + 1] = before, after
    return Segment(SLOT.join(texts).strip(" "), [spans[index] for index in order])


def _place_once(translation: str, marker: str, source: str, slot: int) -> str:
    """Keep the copy of `marker` nearest to where its place in the source suggests, or add one there."""
    expected = len(translation) * slot / max(1, len(source) - 1)
    count = translation.count(marker)
    if count > 1:
        offsets = [offset for offset, character in enumerate(translation) if character == marker]
        kept = min(offsets, key=lambda offset: abs(offset - expected))
        before, after = (text.replace(marker, " ") for text in (translation[:kept], translation[kept + 1 :]))
        return _LOOSE_SPACE.sub("", before + marker + after).strip()
    if count == 1:
        return translation
    ending = _FINAL_PUNCTUATION.match(translation)
    end = ending.start() if ending and slot < len(source) - 1 else len(translation)
    is_last = not any(map(str.isalnum, source[slot:]))
    starts = [] if is_last else [match.start() for match in _WORD_START.finditer(translation, 0, end)]
    offset = min([*starts, end], key=lambda offset: abs(offset - expected))
    if offset == end:
        return f"{translation[:end].rstrip()} {marker}{translation[end:]}"
    return f"{translation[:offset]}{marker} {translation[offset:]}"


def _sort_among(order: list[int], chosen: set[int]) -> list[int]:
    ascending = iter(sorted(chosen))
    return [next(ascending) if index in chosen else index for index in order]


def _part_before(text: str, neighbour: str, span: Span, source_before: str) -> str:
    """Add a space to the text before a span, unless it is harmless or was glued on in the source too."""
    if source_before.isalnum() and not span.text[0].isalnum() and span.kind is not Kind.ADDRESS and text:
        return text
    pattern = _EXTENDS_ADDRESS_START if span.kind is Kind.ADDRESS else _EXTENDS_START
    return text + " " if pattern.match(neighbour + text) else text


def _part_after(text: str, neighbour: str, span: Span, source_after: str) -> str:
    if source_after.isalnum() and not span.text[-1].isalnum() and span.kind is not Kind.ADDRESS and text:
        return text
    pattern = _EXTENDS_ADDRESS_END if span.kind is Kind.ADDRESS else _EXTENDS_END
    return " " + text if pattern.match(text + neighbour) else text
