"""Glossaries: reading them from a spreadsheet's file, and finding their terms in a line."""

import csv
import os
from collections.abc import Iterator, Mapping, Sequence

from .lines import INVISIBLE, clean, read_lines
from .patterns import lazy_pattern
from .spans import Kind, Span

_SEPARATORS = "\t;,"  # Least likely inside a term first.
_DECLARED_SEPARATOR = lazy_pattern(r'"?sep=(.)"?[\t;,]*')
# Read as a term, the header "Deutsch,Englisch" would mistranslate the word Deutsch.
_SOURCE = r"(?:source(?:[ _]term)?|src|term|original|quelle|(?:quell|ausgangs)?begriff)"
_TARGET = r"(?:target(?:[ _]term)?|tgt|translation|ziel(?:begriff)?|übersetzung)"
_GERMAN, _ENGLISH = "(?:de|de-de|deutsch|german)", "(?:en|en-us|en-gb|englisch|english)"
_HEADER = lazy_pattern(rf"(?i){_SOURCE}\t{_TARGET}|{_GERMAN}\t{_ENGLISH}|{_ENGLISH}\t{_GERMAN}")
_SWAPPED_HEADER = lazy_pattern(rf"(?i){_TARGET}\t{_SOURCE}")
_TOKEN = lazy_pattern(rf"[\p{{L}}\p{{N}}][\p{{L}}\p{{N}}\p{{M}}\u200c{INVISIBLE}]*+|[^\s{INVISIBLE}]")


def read_glossary(path: str | os.PathLike[str]) -> dict[str, str]:
    """Read source and target terms from two columns separated by tabs, semicolons or commas.

    A usual header row is skipped. Raises ValueError, naming the line, for a row without exactly two
    terms and for a source term that has two targets.
    """
    name = os.fspath(path)
    lines = [line + "\n" for line in read_lines(path)]
    separators = _SEPARATORS
    if lines and (declared := _DECLARED_SEPARATOR.fullmatch(lines[0].rstrip("\n"))):
        separators, lines[0] = declared[1], "\n"

    # The separator is the one that reads the whole file, or else gets furthest before it fails.
    failures = []
    for separator in separators:
        try:
            return _read_terms(lines, separator)
        except _RowError as error:
            failures.append(error.args)
    number, _, problem = max(failures)
    raise ValueError(f"{name}, line {number}: {problem}")


class _RowError(Exception):
    """Its arguments are the line number, the number of columns found and the problem."""


def _read_terms(lines: list[str], separator: str) -> dict[str, str]:
    terms: dict[str, str] = {}
    numbers: dict[str, int] = {}
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for row in rows:
            cells = [cell for cell in map(clean, row) if cell]
            if not terms and _SWAPPED_HEADER.fullmatch("\t".join(cells)):
                raise _RowError(number, 2, "the header puts the target first; swap the columns")
            if not terms and _HEADER.fullmatch("\t".join(cells)):
                cells = []
            if len(cells) == 2:
                source, target = cells
                if terms.setdefault(source, target) != target:
                    earlier = f"{terms[source]!r} on line {numbers[source]}"
                    raise _RowError(number, 2, f"{source!r} is given as {target!r} here but as {earlier}")
                numbers.setdefault(source, number)
            elif cells:
                expected = "expected 2 columns (source and target term, separated by a tab, ';' or ',')"
                raise _RowError(number, len(cells), f"{expected}, found {len(cells)}")
            if rows.line_num > number and any(separator in cell and "\n" in cell for cell in row):
                raise _RowError(number, len(cells), "a quotation mark is never closed")
            number = rows.line_num + 1
    except csv.Error as error:
        raise _RowError(number, 0, f"not readable as CSV ({error})") from None
    return terms


class TermFinder:
    """Finds glossary terms as whole words, at a cost that does not depend on the number of terms."""

    def __init__(self, glossary: Mapping[str, str]) -> None:
        # Keys are tokens joined by spaces, so that any white space between the words of a term matches.
        self._targets: dict[str, str] = {}
        self._prefixes: set[str] = set()
        for source, target in glossary.items():
            tokens = _TOKEN.findall(clean(source))
            if not tokens or not clean(target):
                raise ValueError(f"glossary terms must not be empty, got {source!r} -> {target!r}")
            self._targets[" ".join(tokens)] = clean(target)
            self._prefixes.update(" ".join(tokens[: n + 1]).casefold() for n in range(len(tokens)))
        self._capitals = {key.upper(): target for key, target in self._targets.items()}

    def may_match(self, line: str) -> bool:
        return not self._prefixes.isdisjoint(_TOKEN.findall(clean(line).casefold()))

    def overlay(self, line: str, spans: list[Span]) -> list[Span]:
        """Add the terms of `line` to its `spans`. A term may contain a span, but is never part of one."""
        if not self.may_match(line):
            return spans
        inside = bytearray(len(line) + 1)
        for span in spans:
            inside[span.start + 1 : span.end] = b"\1" * (span.end - span.start - 1)
        result: list[Span] = []
        # At the same start the stable sort puts the term first, and it covers the span.
        for span in sorted([*self._find(line, inside), *spans], key=lambda span: span.start):
            if not result or span.start >= result[-1].end:
                result.append(span)
        return result

    def _find(self, line: str, inside: Sequence[int]) -> Iterator[Span]:
        bounds = [match.span() for match in _TOKEN.finditer(line)]
        tokens = [clean(line[start:end]) for start, end in bounds]
        first = 0
        while first < len(tokens):
            opens_sentence = first == 0 or not (tokens[first - 1].isalpha() or tokens[first - 1] == ",")
            longest, key = None, ""
            for last in range(first, len(tokens)):
                key = f"{key} {tokens[last]}" if key else tokens[last]
                if inside[bounds[first][0]] or key.casefold() not in self._prefixes:
                    break
                if not inside[bounds[last][1]] and (target := self._look_up(key, opens_sentence)):
                    longest = last, target
            if longest:
                yield Span(bounds[first][0], bounds[longest[0]][1], longest[1], Kind.WORD)
                first = longest[0]
            first += 1

    def _look_up(self, key: str, opens_sentence: bool) -> str | None:
        """Case counts (Weg is not weg) unless a sentence start or all capitals hide it."""
        target = self._targets.get(key) or self._capitals.get(key.replace("ß", "SS").replace("ẞ", "SS"))
        return target or (self._targets.get(key[0].lower() + key[1:]) if opens_sentence else None)
