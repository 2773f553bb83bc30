"""Text in, text out."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, overload

from tokenizers import Tokenizer

from modeling_synnat import DEFAULT_MODEL
from modeling_synnat.data.files import PathLike, find_checkpoint, is_export
from modeling_synnat.data.spellings import by_folded_form, load_spellings
from modeling_synnat.runtime.engine import load_engine, resolve_engine
from modeling_synnat.runtime.settings import read_settings
from modeling_synnat.text.glossary import read_glossary
from modeling_synnat.text.layer import TextLayer
from modeling_synnat.text.markers import MARKERS, SPACE

if TYPE_CHECKING:
    from modeling_synnat.runtime.ranking import TeacherRanker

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
        self._folder = folder = find_checkpoint(DEFAULT_MODEL if model is None else model)
        self.settings = settings = read_settings(folder)
        self.engine = resolve_engine(engine, folder)
        candidates = settings.candidates(num_length_candidates, teacher is not None, is_export(folder))
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The library raises nothing more specific.
            raise ValueError(f"{folder / 'tokenizer.json'} cannot be read: {error}") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self._vocabulary = self._tokenizer.get_vocab()
        self._text = TextLayer(
            settings.source_lang,
            alphabet={
                token for token in self._vocabulary if len(token) == 1 and token not in SPACE + MARKERS
            },
            # The layer passes on up to twice this many bytes uncounted, and those must fit the model.
            max_tokens=max(1, min(settings.max_segment_tokens, settings.max_position_embeddings // 2 - 1)),
            count_tokens=lambda text: len(self._tokenizer.encode(text)),
            glossary=glossary
            if glossary is None or isinstance(glossary, Mapping)
            else read_glossary(glossary),
            markers="".join(marker for marker in MARKERS if marker in self._vocabulary),
            spellings=lambda: self._spellings,
        )
        self._ranker: TeacherRanker | None = None
        if teacher is not None:
            from modeling_synnat.runtime import ranking

            self._ranker = ranking.TeacherRanker(teacher, teacher_prefix, self.engine, threads)
        self._engine = load_engine(self.engine, folder, candidates, threads, batch_size)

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
        return _in_rounds(self._translate_round, sentences)

    def _translate_round(self, sentences: list[str]) -> list[str]:
        # For a few sentences, waking the tokenizer's threads costs more than they save.
        encodings = (
            self._tokenizer.encode_batch_fast(sentences)
            if len(sentences) > 8
            else map(self._tokenizer.encode, sentences)
        )
        sources = [encoding.ids for encoding in encodings]
        if max(map(len, sources)) > self.settings.max_position_embeddings:
            raise ValueError("A sentence is too long for this model; `translate` would split it.")
        candidates: list[list[str]] = [[]] * len(sentences)
        for indices, tokens, scores in self._engine.decode(sources):
            if self._ranker is None and tokens.shape[1] > 1:
                tokens = tokens[range(len(tokens)), scores.argmax(1), None]
            for index, rows in zip(indices, tokens.tolist(), strict=True):
                candidates[index] = self._detokenize(rows)
        if self._ranker is None:
            return [texts[0] for texts in candidates]
        return self._ranker.choose(sentences, candidates)

    def _detokenize(self, rows: list[list[int]]) -> list[str]:
        padding = self.settings.pad_token_id
        return [self._tokenizer.decode([token for token in row if token != padding]) for row in rows]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The training text's usual spellings, and failing that the vocabulary's, where low ids are frequent."""
        tokens = sorted(self._vocabulary, key=self._vocabulary.__getitem__)
        words = [token[1:] for token in tokens if token.startswith(SPACE) and token[1:].isalpha()]
        return by_folded_form(load_spellings(self._folder) + words)
