"""Corpora, named by short specs.

| Spec                          | Meaning                                                    |
|-------------------------------|------------------------------------------------------------|
| `data/train`                  | Line-aligned `data/train.SOURCE_LANG` and `.TARGET_LANG`   |
| `german.txt,english.txt`      | Line-aligned files of any name                             |
| `train.jsonl`                 | JSON Lines: `{"translation": {"de": "...", "en": "..."}}`  |
| `hf:wmt/wmt14:de-en:train`    | A Hub data set with a `translation` column: id:config:split |
| `news.txt`                    | Sources alone, where targets are not needed                |
"""

import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from modeling_synnat.model.rules import digest
from modeling_synnat.text.lines import clean, read_lines

if TYPE_CHECKING:
    from datasets import Dataset

HUB_PREFIX = "hf:"
_JSON_SUFFIXES = (".jsonl", ".json")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    """The `specs` one after another. `open_corpus` makes one and checks it."""

    specs: tuple[str, ...]
    source_lang: str
    target_lang: str
    needs_targets: bool
    digests: tuple[str, ...] = ()  # Of each spec's content.

    @property
    def fingerprint(self) -> str:
        return " ".join([self.source_lang, self.target_lang, *self.digests])

    def parts(self) -> list["Corpus"]:
        """A corpus for each spec."""
        return [
            replace(self, specs=(s,), digests=(d,)) for s, d in zip(self.specs, self.digests, strict=True)
        ]

    def files(self, spec: str) -> list[Path]:
        if spec.startswith(HUB_PREFIX):
            return []
        if Path(spec).is_file():
            return [Path(spec)]
        names = spec.split(",")
        if len(names) != 2:
            names = [f"{spec}.{self.source_lang}", f"{spec}.{self.target_lang}"]
            if not any(Path(name).is_file() for name in names):
                raise FileNotFoundError(f"No such corpus: neither {spec} nor {names[0]} is a file.")
        return [Path(name) for name in names]

    @property
    def paths(self) -> list[Path]:
        return [path for spec in self.specs for path in self.files(spec)]

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Source and target in their normal form. The target is empty where there is none."""
        for spec in self.specs:
            for source, target in self._read(spec):
                yield clean(source), clean(target)

    def _read(self, spec: str) -> Iterator[tuple[str, str]]:
        files = self.files(spec)
        if not files:
            rows = (row for chunk in _hub_split(spec).iter(1000) for row in chunk["translation"])
            yield from (self._pair(row, f"{spec}, row {number}") for number, row in enumerate(rows, 1))
        elif len(files) == 2:
            yield from zip(*map(read_lines, files), strict=False)  # `open_corpus` has compared them.
        elif files[0].suffix.lower() in _JSON_SUFFIXES:
            for number, line in enumerate(read_lines(files[0]), 1):
                if line.strip():
                    place = f"{spec}, line {number}"
                    yield self._pair(_parse_row(line, place), place)
        elif self.needs_targets:
            raise ValueError(
                f"{spec} has no targets: give SOURCE_FILE,TARGET_FILE, their prefix, or a .jsonl."
            )
        else:
            yield from ((line, "") for line in read_lines(files[0]))

    def _pair(self, row: dict[str, Any], place: str) -> tuple[str, str]:
        source, target = (
            row.get(self.source_lang),
            row.get(self.target_lang, None if self.needs_targets else ""),
        )
        if not isinstance(source, str) or not isinstance(target, str):
            missing = self.target_lang if isinstance(source, str) else self.source_lang
            raise ValueError(f"{place}: no text for {missing!r}; the keys are {', '.join(row)}.")
        return source, target

    def columns(self) -> tuple[list[str], list[str]]:
        """All sources and all targets, in memory."""
        sources, targets = zip(*self, strict=True)
        return list(sources), list(targets)

    def to_dataset(self) -> "Dataset":
        """Columns `source` and `target`, in Arrow on disk, cached by content."""
        from datasets import Dataset

        return Dataset.from_generator(_rows, gen_kwargs={"corpus": self})


def open_corpus(
    specs: str | Sequence[str],
    source_lang: str | None,
    target_lang: str | None,
    *,
    needs_targets: bool = True,
) -> Corpus:
    """Reads the files through once, so that a fault is reported before any long work."""
    if not source_lang or not target_lang or source_lang == target_lang:
        raise ValueError(f"Two different language codes are needed, got {source_lang!r} and {target_lang!r}.")
    specs = (specs,) if isinstance(specs, str) else tuple(specs)
    corpus = Corpus(specs, source_lang, target_lang, needs_targets)
    parts = []
    for spec in specs:
        files = corpus.files(spec)
        if len(files) == 2:
            _check_alignment(*files)
        usable = (bool(clean(s) and (clean(t) or not needs_targets)) for s, t in corpus._read(spec))
        # A lone file has not been read to its end yet.
        if not (sum(usable) if len(files) == 1 else any(usable)):
            raise ValueError(f"The corpus {spec} is empty.")
        parts.append(digest(files) if files else _hub_split(spec)._fingerprint)
    return replace(corpus, digests=tuple(parts))


def warn_of_other_languages(known: tuple[Any, Any], source_lang: Any, target_lang: Any) -> None:
    """Only a warning, since a corpus may spell its codes another way, or teach a model a new language."""
    if all(known) and known != (source_lang, target_lang):
        logger.warning(
            "The model translates %s to %s, but the corpus is read as %s to %s.",
            *known,
            source_lang,
            target_lang,
        )


def under(folder: Path, spec: str) -> str:
    """`spec` with its relative paths starting from `folder`."""
    return spec if spec.startswith(HUB_PREFIX) else ",".join(str(folder / name) for name in spec.split(","))


def _check_alignment(source: Path, target: Path) -> None:
    """One file may be longer than the other only by blank lines at its end."""
    counts, last_text = [], 0
    for path in (source, target):
        number = 0
        for number, line in enumerate(read_lines(path), 1):
            if number > last_text and line.strip():
                last_text = number
        counts.append(number)
    if last_text > min(counts):
        raise ValueError(f"{source} has {counts[0]} lines, but {target} has {counts[1]}.")


def _rows(corpus: Corpus) -> Iterator[dict[str, str]]:
    return ({"source": source, "target": target} for source, target in corpus)


def _parse_row(line: str, place: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except ValueError as error:
        raise ValueError(f"{place}: not JSON Lines, one object a line ({error}).") from error
    if not isinstance(row, dict) or not isinstance(row.get("translation"), dict):
        raise ValueError(f'{place}: expected {{"translation": {{LANG: TEXT, ...}}}}.')
    return row["translation"]


def _hub_split(spec: str) -> "Dataset":
    from datasets import load_dataset

    parts = spec.removeprefix(HUB_PREFIX).split(":", 2)
    if len(parts) != 3:
        raise ValueError(f"{spec}: expected {HUB_PREFIX}ID:CONFIG:SPLIT, where CONFIG may be empty.")
    dataset = load_dataset(parts[0], parts[1] or None, split=parts[2])
    if "translation" not in dataset.column_names:
        raise ValueError(f"{spec} has no `translation` column, only {', '.join(dataset.column_names)}.")
    return dataset
