"""Finding the terms of a glossary in a block."""

from collections.abc import Iterator, Mapping

from .lines import INVISIBLE, clean
from .masking import DECORATIONS, SLOT, Kind, Segment, Span
from .patterns import lazy_pattern

_TOKEN = lazy_pattern(
    rf"[\p{{L}}\p{{N}}](?:[\p{{L}}\p{{N}}\p{{M}}\u200c{INVISIBLE}]|(?<=\d)[.,:](?=\d))*+|[^\s{INVISIBLE}]"
)
_PLAIN_FORMS = str.maketrans("„“”«»‚‘’‹›ʼ´‐‑", "\"\"\"\"\"'''''''--")
_LIFTED = lazy_pattern(r"""["()\[\]<>*]|(?<!\w)'|'(?!\w)|\\\W|&\w+;""")


def _key(text: str) -> str:
    """Tokens joined by spaces, so that any white space between the words of a term matches."""
    return " ".join(_TOKEN.findall(clean(text).translate(_PLAIN_FORMS)))


def term_finders(glossary: Mapping[str, str]) -> tuple["TermFinder", "TermFinder"]:
    """Return one for the terms that hold quotes or brackets, and one for the text without its marks."""
    groups: tuple[dict[str, str], dict[str, str]] = ({}, {})
    for source, target in glossary.items():
        if not _key(source) or not clean(target):
            raise ValueError(f"glossary terms must not be empty, got {source!r} -> {target!r}")
        groups[not _LIFTED.search(source.translate(_PLAIN_FORMS))][_key(source)] = clean(target)
    return TermFinder(groups[0]), TermFinder(groups[1])


class TermFinder:
    """Finds terms as whole words, at a cost that does not depend on the number of terms."""

    def __init__(self, targets: Mapping[str, str]) -> None:
        self._targets = targets
        self._capitals = {key.upper(): target for key, target in targets.items()}
        self._prefixes = {
            " ".join(tokens[: n + 1]).casefold()
            for tokens in map(str.split, targets)
            for n in range(len(tokens))
        }

    def may_match(self, line: str) -> bool:
        return bool(self._targets) and not self._prefixes.isdisjoint(_key(line).casefold().split())

    def hide(self, block: Segment) -> Segment:
        """A term may contain a span, but is never part of one."""
        if not self._targets or not self.may_match(block.source()):
            return block
        block = block.hide(self._find(block))
        spans = [s._replace(wording=clean(s.source)) if s.kind is Kind.TERM else s for s in block.spans]
        return Segment(block.text, spans)

    def _find(self, block: Segment) -> Iterator[Span]:
        matches, spans = list(_TOKEN.finditer(block.text)), dict(zip(block.slots(), block.spans, strict=True))
        tokens = [_key(spans[m.start()].source if m[0] == SLOT else m[0]) for m in matches]
        first, opens_sentence = 0, True
        while first < len(tokens):
            longest, key = None, ""
            for last in range(first, len(tokens)):
                key = f"{key} {tokens[last]}" if key else tokens[last]
                if key.casefold() not in self._prefixes:
                    break
                if target := self._look_up(key, opens_sentence):
                    longest = last, target
            if longest:
                yield Span(matches[first].start(), matches[longest[0]].end(), longest[1], Kind.TERM)
                first = longest[0]
            span = spans.get(matches[first].start())
            if tokens[first] in ".!?":
                # After "der 2." or "z. B." the sentence goes on.
                opens_sentence = tokens[first] != "." or (first > 0 and len(tokens[first - 1]) > 2)
            elif tokens[first][0].isalnum() or (span and span.kind not in DECORATIONS):
                opens_sentence = False
            first += 1

    def _look_up(self, key: str, opens_sentence: bool) -> str | None:
        """Case counts (Weg is not weg) unless a sentence start or all capitals hide it."""
        target = self._targets.get(key) or self._capitals.get(key.replace("ß", "SS").replace("ẞ", "SS"))
        return target or (self._targets.get(key[0].lower() + key[1:]) if opens_sentence else None)
