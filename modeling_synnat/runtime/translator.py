"""Text in, text out."""

from collections.abc import Callable, Iterable, Mapping
from typing import overload

from modeling_synnat import DEFAULT_MODEL
from modeling_synnat.checkpoint.files import PathLike
from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.runtime.student import Student
from modeling_synnat.text.glossary import read_glossary
from modeling_synnat.text.layer import TextLayer
from modeling_synnat.text.markers import MARKERS, SPACE

# Segments a round: bounds the memory that a very long list or line takes beyond its own text.
_ROUND = 4096


def _in_rounds(translate: Callable[[list[str]], list[str]], texts: list[str]) -> list[str]:
    rounds = (texts[start : start + _ROUND] for start in range(0, len(texts), _ROUND))
    return [result for part in rounds for result in translate(part)]


class Translator:
    """Translates any text, keeping its lines, numbers, tags and placeholders. Safe to share between threads.

    >>> Translator().translate("Wo ist der Bahnhof?")

    Args:
        model: A checkpoint or an export, as a folder or Hub id. By default, the bundled German-to-English model.
        engine: `onnx` (int8, CPU), `onnx-fp32`, `torch`, `cuda` (half precision, CUDA graphs), or `auto`:
            `cuda` if there is a GPU, else `onnx`.
        threads: CPU threads; by default, all cores. For the torch engines this is a process-wide setting.
        batch_size: The most sentences in one pass; by default, what suits the engine.
        glossary: Source terms and their translations, or a two-column file of them.
        num_length_candidates: Lengths to decode and rank (NPD), for a model without CTC.
        teacher: An autoregressive model that ranks them, in place of the model's own scores.
        teacher_prefix: Text that the teacher needs before each source.

    Raises `ValueError` or `OSError`, with a message that names the cause, for bad arguments and files.
    """

    def __init__(
        self,
        model: PathLike | None = None,
        *,
        engine: str = "auto",
        threads: int | None = None,
        batch_size: int | None = None,
        glossary: Mapping[str, str] | PathLike | None = None,
        num_length_candidates: int | None = None,
        teacher: PathLike | None = None,
        teacher_prefix: str = "",
    ) -> None:
        counts = {
            "threads": threads,
            "batch_size": batch_size,
            "num_length_candidates": num_length_candidates,
        }
        for name, count in counts.items():
            if count is not None and count < 1:
                raise ValueError(f"{name} is {count}, but must be at least 1.")
        folder = StudentCheckpoint(DEFAULT_MODEL if model is None else model)
        self._student = student = Student(
            folder, engine, threads, batch_size, num_length_candidates, teacher, teacher_prefix
        )
        self.settings = settings = student.settings
        self.engine = student.engine
        self._text = TextLayer(
            settings.source_lang,
            alphabet={
                token for token in student.vocabulary if len(token) == 1 and token not in SPACE + MARKERS
            },
            # The layer passes on up to twice this many bytes uncounted, and those must fit the model.
            max_tokens=max(1, min(settings.max_segment_tokens, settings.max_position_embeddings // 2 - 1)),
            count_tokens=lambda text: len(student.tokenizer.encode(text)),
            glossary=glossary
            if glossary is None or isinstance(glossary, Mapping)
            else read_glossary(glossary),
            markers="".join(marker for marker in MARKERS if marker in student.vocabulary),
            spellings=lambda: student.spellings,
        )

    @overload
    def translate(self, text: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str]) -> list[str]: ...
    def translate(self, text: str | Iterable[str]) -> str | list[str]:
        """The translation of a text, or of each of many. A list is much faster than one call a text."""
        if isinstance(text, str):
            return self._text.translate([text], self.translate_sentences)[0]
        texts = list(text)
        if not all(isinstance(item, str) for item in texts):
            raise TypeError("translate takes a string or an iterable of strings.")
        return _in_rounds(lambda part: self._text.translate(part, self.translate_sentences), texts)

    def translate_sentences(self, sentences: list[str]) -> list[str]:
        """The model alone, for clean single sentences: nothing is split or protected."""
        return _in_rounds(self._student.translate, sentences)
