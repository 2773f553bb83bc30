"""A SynNAT checkpoint as a translator of clean, single sentences."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tokenizers import Tokenizer

from modeling_synnat.data.files import PathLike, is_export
from modeling_synnat.data.spellings import by_folded_form, load_spellings
from modeling_synnat.runtime.engine import load_engine, resolve_engine
from modeling_synnat.runtime.settings import read_settings
from modeling_synnat.text.markers import SPACE

if TYPE_CHECKING:
    from modeling_synnat.runtime.ranking import TeacherRanker


class Student:
    """Tokenizes, decodes on an engine and detokenizes. The arguments are those of `Translator`."""

    def __init__(
        self,
        folder: Path,
        engine: str,
        threads: int | None,
        batch_size: int | None,
        num_length_candidates: int | None,
        teacher: PathLike | None,
        teacher_prefix: str,
    ) -> None:
        self.folder = folder
        self.settings = read_settings(folder)
        self.engine = resolve_engine(engine, folder)
        candidates = self.settings.candidates(num_length_candidates, teacher is not None, is_export(folder))
        try:
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The library raises nothing more specific.
            raise ValueError(f"{folder / 'tokenizer.json'} cannot be read: {error}") from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True
        self.vocabulary: dict[str, int] = self.tokenizer.get_vocab()
        self._ranker: TeacherRanker | None = None
        if teacher is not None:
            from modeling_synnat.runtime import ranking

            self._ranker = ranking.TeacherRanker(teacher, teacher_prefix, self.engine, threads)
        self._engine = load_engine(self.engine, folder, candidates, threads, batch_size)

    def translate(self, sentences: list[str]) -> list[str]:
        # For a few sentences, waking the tokenizer's threads costs more than they save.
        encodings = (
            self.tokenizer.encode_batch_fast(sentences)
            if len(sentences) > 8
            else map(self.tokenizer.encode, sentences)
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
        return [self.tokenizer.decode([token for token in row if token != padding]) for row in rows]

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The training text's usual spellings, and failing that the vocabulary's, where low ids are frequent."""
        tokens = sorted(self.vocabulary, key=self.vocabulary.__getitem__)
        words = [token[1:] for token in tokens if token.startswith(SPACE) and token[1:].isalpha()]
        return by_folded_form(load_spellings(self.folder) + words)
