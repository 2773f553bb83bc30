"""Text in, text out."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar, overload

from modeling_synnat import DEFAULT_MODEL
from modeling_synnat.checkpoint.files import PathLike
from modeling_synnat.checkpoint.snapshot import snapshot
from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.runtime.lexicon import StoredLexicon
from modeling_synnat.runtime.student import Student
from modeling_synnat.text.glossary import read_glossary
from modeling_synnat.text.layer import Checked, TextLayer
from modeling_synnat.text.markers import MARKERS, SPACE

# In `text`, a sentence may be wrapped over several lines. In `lines`, each line stands alone.
FORMATS = ("text", "lines")
# Segments a round: bounds the memory that a very long list or line takes beyond its own text.
_ROUND = 4096

Result = TypeVar("Result")


def _in_rounds(translate: Callable[[list[str]], list[Result]], texts: list[str]) -> list[Result]:
    rounds = (texts[start : start + _ROUND] for start in range(0, len(texts), _ROUND))
    return [result for part in rounds for result in translate(part)]


def _joins_lines(format: str) -> bool:
    if format not in FORMATS:
        raise ValueError(f"format is {format!r}, but must be one of {', '.join(FORMATS)}.")
    return format == "text"


class Translator:
    """Translates any text, keeping its lines, numbers, tags and placeholders. Safe to share between threads.

    >>> Translator().translate("Wo ist der Bahnhof?")

    Args:
        model: A checkpoint or an export, as a folder or Hub id, or a loaded SynNAT model. By default, the
            bundled German-to-English model.
        engine: `onnx` (int8, CPU), `onnx-fp32`, `torch`, `cuda` (half precision, CUDA graphs), or `auto`:
            `cuda` if there is a GPU, else `onnx`.
        threads: CPU threads; by default, all cores. For the torch engines this is a process-wide setting.
        batch_size: The most sentences in one pass; by default, what suits the engine.
        glossary: Source terms and their translations, or a two-column file of them.
        num_length_candidates: Lengths to decode and rank (NPD), for a model without CTC.
        teacher: An autoregressive model that ranks them, in place of the model's own scores.
        teacher_prefix: Text that the teacher needs before each source.
        tokenizer: For a loaded model, if it is not the one beside the checkpoint that was loaded.

    Raises `ValueError` or `OSError`, with a message that names the cause, for bad arguments and files.
    """

    def __init__(
        self,
        model: PathLike | Any = None,
        *,
        engine: str = "auto",
        threads: int | None = None,
        batch_size: int | None = None,
        glossary: Mapping[str, str] | PathLike | None = None,
        num_length_candidates: int | None = None,
        teacher: PathLike | None = None,
        teacher_prefix: str = "",
        tokenizer: Any = None,
    ) -> None:
        counts = {
            "threads": threads,
            "batch_size": batch_size,
            "num_length_candidates": num_length_candidates,
        }
        for name, count in counts.items():
            if count is not None and count < 1:
                raise ValueError(f"{name} is {count}, but must be at least 1.")
        if model is not None and not isinstance(model, str | os.PathLike):
            checkpoint = snapshot(model, tokenizer)
        elif tokenizer is None:
            checkpoint = StudentCheckpoint(DEFAULT_MODEL if model is None else model)
        else:
            raise ValueError("A checkpoint brings its own tokenizer; `tokenizer` is for a loaded model.")
        if glossary is not None:
            glossary = dict(
                glossary if isinstance(glossary, Mapping) else read_glossary(glossary, *checkpoint.languages)
            )
        options: dict[str, Any] = {"engine": engine, "glossary": glossary, **counts}
        options |= {"teacher": teacher, "teacher_prefix": teacher_prefix}
        self._rebuild = partial(Translator, checkpoint.folder.absolute(), **options)
        self._student = student = Student(
            checkpoint, engine, threads, batch_size, num_length_candidates, teacher, teacher_prefix
        )
        self.settings = settings = student.settings
        self.engine = student.engine
        self._text = TextLayer(
            *checkpoint.languages,
            alphabet={
                token for token in student.vocabulary if len(token) == 1 and token not in SPACE + MARKERS
            },
            # The layer passes on up to twice this many bytes uncounted, and those must fit the model.
            max_tokens=max(1, min(settings.max_segment_tokens, settings.max_position_embeddings // 2 - 1)),
            count_tokens=lambda text: len(student.tokenizer.encode(text)),
            token_limit=settings.max_position_embeddings,
            glossary=glossary,
            markers=student.markers,
            spellings=lambda: student.spellings,
            lexicon=StoredLexicon(checkpoint),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads the model again. The digest is for caches that go by a pickle, as `datasets`' does."""
        return self._rebuild, (), {"_digest": self._student.checkpoint.digest}

    @overload
    def translate(self, text: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str]) -> list[str]: ...
    def translate(self, text: str | Iterable[str]) -> str | list[str]:
        """The translation of a text, or of each of many. A list is much faster than one call a text."""
        if isinstance(text, str):
            return self._text.translate([text], self.translate_sentences)[0].text
        return [result.text for result in self.translate_checked(text)]

    def translate_document(self, text: str, format: str = "text") -> str:
        """The translation of a text in one of `FORMATS`. With `lines`, no line is joined to another."""
        return self.translate_checked([text], format)[0].text

    def translate_checked(self, texts: Iterable[str], format: str = "text") -> list[Checked]:
        """For each text its translation, and whether the text layer had to guess anything in it."""
        join_lines = _joins_lines(format)
        items = list(texts)
        if isinstance(texts, (str, Mapping)) or not all(isinstance(item, str) for item in items):
            raise TypeError("Give the texts as a list, or another iterable, of strings.")
        return _in_rounds(
            lambda part: self._text.translate(part, self.translate_sentences, join_lines), items
        )

    def translate_stream(self, batches: Iterable[list[str]], format: str = "text") -> Iterator[str]:
        """Translates a document that arrives in lists of lines, and yields it in parts that end in a newline."""
        for lines in self._text.line_joiner.regroup(batches) if _joins_lines(format) else batches:
            yield self.translate_document("\n".join(lines), format) + "\n"

    def translate_sentences(self, sentences: list[str]) -> list[str]:
        """The model alone, for clean single sentences: nothing is split or protected."""
        return _in_rounds(self._student.translate, sentences)
