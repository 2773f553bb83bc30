"""Reading a glossary from a spreadsheet's file."""

import csv
import os
from collections.abc import Iterator

import regex

from .languages import find_language
from .lines import clean, read_lines
from .patterns import lazy_pattern

_SEPARATORS = "\t;,"  # Least likely inside a term first.
_DECLARED_SEPARATOR = lazy_pattern(r'"?sep=(.)"?[\t;,]*')
# Read as a term, the header "Deutsch,Englisch" would mistranslate the word Deutsch.
_HEADING = lazy_pattern(
    r"(?i)(?P<source>source(?:[ _]term)?|src|term|original|quelle|(?:quell|ausgangs)?begriff)"
    r"|(?P<target>target(?:[ _]term)?|tgt|translation|ziel(?:begriff)?|übersetzung)"
    r"|(?P<de>de(?:[-_](?:de|at|ch))?|deutsch|german)|(?P<en>en(?:[-_](?:us|gb))?|englisch|english)"
)


def read_glossary(
    path: str | os.PathLike[str], source_lang: str | None = None, target_lang: str | None = None
) -> dict[str, str]:
    """Read source and target terms from two columns separated by tabs, semicolons or commas.

    A header row that names roles or the two languages says which column is which, and other columns are
    then ignored. Raises ValueError, naming the line, for a row without both terms and for a source term
    that has two targets.
    """
    name = os.fspath(path)
    lines = [line + "\n" for line in read_lines(path)]
    separators = _SEPARATORS
    if lines and (declared := _DECLARED_SEPARATOR.fullmatch(lines[0].rstrip("\n"))):
        separators, lines[0] = declared[1], "\n"
    languages = [find_language(code).code for code in (source_lang, target_lang)]

    # The separator is the one that reads the whole file, or else gets furthest before it fails.
    failures = []
    for separator in separators:
        try:
            return _read_terms(lines, separator, languages)
        except _RowError as error:
            failures.append(error.args)
    number, _, problem = max(failures)
    raise ValueError(f"{name}, line {number}: {problem}")


class _RowError(Exception):
    """Its arguments are the line number, the number of columns found and the problem."""


def _read_terms(lines: list[str], separator: str, languages: list[str | None]) -> dict[str, str]:
    terms: dict[str, str] = {}
    numbers: dict[str, int] = {}
    columns: list[int] = []
    has_header = False
    for number, cells in _read_rows(lines, separator):
        if not columns and (columns := _named_columns(cells, languages)):
            has_header = True
            continue
        columns = columns or [min(cells), min(cells) + 1]
        if len(cells) != 2 and not has_header:
            expected = "expected 2 columns (source and target term, separated by a tab, ';' or ',')"
            raise _RowError(number, len(cells), f"{expected}, found {len(cells)}")
        for role, column in zip(("source", "target"), columns, strict=True):
            if column not in cells:
                raise _RowError(number, len(cells), f"the {role} term is missing in column {column + 1}")
        source, target = (cells[column] for column in columns)
        if terms.setdefault(source, target) != target:
            earlier = f"{terms[source]!r} on line {numbers[source]}"
            raise _RowError(number, 2, f"{source!r} is given as {target!r} here but as {earlier}")
        numbers.setdefault(source, number)
    return terms


def _read_rows(lines: list[str], separator: str) -> Iterator[tuple[int, dict[int, str]]]:
    """Yield the line number of each row that is not blank, and its filled cells by column."""
    # In "Start"-Taste, typed by hand, the quotes are part of the term. CSV would drop them.
    edge = regex.escape(separator)
    half_quoted = regex.compile(
        rf'(?<=^|{edge}) *+"(?:[^"]|"")*+"(?:(?= *(?:{edge}|$))(*SKIP)(*FAIL)|[^{edge}\n]*+)'
    )
    quoted = (half_quoted.sub(lambda cell: '"' + cell[0].replace('"', '""') + '"', line) for line in lines)
    rows = csv.reader(quoted, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for row in rows:
            cells = {column: cell for column, cell in enumerate(map(clean, row)) if cell}
            if rows.line_num > number and any(separator in cell and "\n" in cell for cell in row):
                raise _RowError(number, len(cells), "a quotation mark is never closed")
            if cells:
                yield number, cells
            number = rows.line_num + 1
    except csv.Error as error:
        raise _RowError(number, 0, f"not readable as CSV ({error})") from None


def _named_columns(cells: dict[int, str], languages: list[str | None]) -> list[int]:
    """Return the source's and the target's column if the row is a header, and nothing otherwise."""
    named: dict[str | None, int] = {}
    for column, cell in cells.items():
        heading = _HEADING.fullmatch(cell)
        named.setdefault(heading.lastgroup if heading else cell.lower(), column)
    for source, target in (("source", "target"), languages):
        if source in named and target in named and source != target:
            return [named[source], named[target]]
    return sorted([named["de"], named["en"]]) if {"de", "en"} <= named.keys() else []
