"""Putting protected spans back into a translation, whatever the model did with their markers."""

from collections.abc import Sequence

from .patterns import lazy_pattern
from .spans import SLOT, Kind, Span, unpaired_tags

_WORD_START = lazy_pattern(r"(?<!\S)\S")
_FINAL_PUNCTUATION = lazy_pattern(r"(?r)[.!?…\"”»]*")
_LOOSE_SPACE = lazy_pattern(r" (?= |[.,](?: |$))")
# Text that would read as more of the span, if it touched the span's end or start.
_EXTENDS_END = lazy_pattern(r"[\w\p{M}]|[.,:]\d")
_EXTENDS_START = lazy_pattern(r"(?r)[\w\p{M}]|\d[.,:]|(?<!\S)[.,]")
_EXTENDS_ADDRESS_END = lazy_pattern(r"(?![.,;:!?)\]>\"'”“’»…]*+(?: |$))")
_EXTENDS_ADDRESS_START = lazy_pattern(r"(?r)(?<![ (\[<\"„“«]|^|(?:^| )['‘])")


def restore(translation: str, source: str, spans: Sequence[Span], markers: str) -> str:
    """Return `translation` with every span exactly once.

    `source` is the masked segment, and `markers[i]` stood for `spans[i]` in what the model saw.
    `translation` is clean and holds no other markers.
    """
    slots = [offset for offset, character in enumerate(source) if character == SLOT]
    for marker, slot in zip(markers, slots, strict=False):
        translation = _place_once(translation, marker, source, slot)
    offsets = sorted(translation.index(marker) for marker in markers[: len(spans)])
    order = _repair_order([markers.index(translation[offset]) for offset in offsets], spans)
    texts = [
        translation[a + 1 : b] for a, b in zip([-1, *offsets], [*offsets, len(translation)], strict=True)
    ]

    for place, index in enumerate(order):
        span, slot = spans[index], slots[index]
        before, after = texts[place], texts[place + 1]
        if span.kind is Kind.TAG and span.tags:
            before, after = _hug(before, span, after, source[slot - 1 : slot], source[slot + 1 : slot + 2])
        else:
            # A neighbouring span counts as a digit, the worst case, unless it is a tag that hugs this one.
            left = "0" if place and not spans[order[place - 1]].opens else ""
            right = "0" if place + 1 < len(order) and not spans[order[place + 1]].closes else ""
            before = _part_before(before, left, span, source[slot - 1 : slot])
            after = _part_after(after, right, span, source[slot + 1 : slot + 2])
        texts[place], texts[place + 1] = before, after
    pieces = (spans[index].text + text for index, text in zip(order, texts[1:], strict=True))
    return texts[0].lstrip() + "".join(pieces).rstrip(" ")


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


def _repair_order(order: list[int], spans: Sequence[Span]) -> list[int]:
    """Put positional placeholders back in source order, and tags too unless they still pair up."""
    order = _sort_among(order, {index for index, span in enumerate(spans) if span.positional})
    if unpaired_tags(spans) or unpaired_tags(spans[index] for index in order):
        tags = {index for index, span in enumerate(spans) if span.tags}
        if any(spans[index].positional for index in tags):
            tags.update(index for index, span in enumerate(spans) if span.positional)
        order = _sort_among(order, tags)
    return order


def _sort_among(order: list[int], chosen: set[int]) -> list[int]:
    ascending = iter(sorted(chosen))
    return [next(ascending) if index in chosen else index for index in order]


def _hug(before: str, tag: Span, after: str, source_before: str, source_after: str) -> tuple[str, str]:
    """Keep the space on the outer side of a tag, where the source had it."""
    if tag.opens and not tag.closes and source_after != " ":
        spaced = after.startswith(" ") or (source_before == " " and before[-1:].isalnum())
        return before.rstrip() + " " if spaced else before, after.lstrip()
    if tag.closes and not tag.opens and source_before != " ":
        spaced = before.endswith(" ") or source_after == " "
        return before.rstrip(), " " + after if spaced and after[:1].isalnum() else after
    return before, after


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
