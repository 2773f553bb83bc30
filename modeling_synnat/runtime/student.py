"""A SynNAT checkpoint as a translator of clean, single sentences."""

from functools import cached_property
from typing import TYPE_CHECKING

from modeling_synnat.checkpoint.files import PathLike
from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.data.spellings import by_folded_form, load_spellings
from modeling_synnat.model.rules import check_candidates
from modeling_synnat.runtime.engine import ENGINES, Engine
from modeling_synnat.runtime.export import find_graph
from modeling_synnat.runtime.hardware import available_cores, has_gpu
from modeling_synnat.text.markers import MARKERS, SPACE

if TYPE_CHECKING:
    from modeling_synnat.runtime.ranking import TeacherRanker


def resolve_engine(name: str, checkpoint: StudentCheckpoint) -> str:
    if name not in ENGINES:
        raise ValueError(f"Unknown engine {name!r}; choose from {', '.join(ENGINES)}.")
    if checkpoint.is_export:
        if name not in ("auto", "onnx"):
            raise ValueError(f"{checkpoint} is an export, which only the onnx engine runs.")
        return "onnx"
    if name == "cuda" and not has_gpu():
        raise ValueError("The cuda engine needs an NVIDIA GPU and a build of torch that supports it.")
    return name if name != "auto" else "cuda" if has_gpu() else "onnx"


class Student:
    """Tokenizes, decodes on an engine and detokenizes. The arguments are those of `Translator`."""

    def __init__(
        self,
        checkpoint: StudentCheckpoint,
        engine: str,
        threads: int | None,
        batch_size: int | None,
        num_length_candidates: int | None,
        teacher: PathLike | None,
        teacher_prefix: str,
    ) -> None:
        self.checkpoint, self.settings = checkpoint, checkpoint.settings
        self.engine = resolve_engine(engine, checkpoint)
        candidates = num_length_candidates or self.settings.num_length_candidates
        check_candidates(candidates, self.settings.ctc, teacher is not None)
        self.tokenizer = checkpoint.tokenizer
        self.vocabulary: dict[str, int] = self.tokenizer.get_vocab()
        self.markers = "".join(
            m for m in MARKERS if m in self.vocabulary and self.settings.markers is not False
        )
        self._ranker: TeacherRanker | None = None
        if teacher is not None:
            from modeling_synnat.runtime import ranking

            self._ranker = ranking.TeacherRanker(teacher, teacher_prefix, self.engine)
        if self._ranker or not self.engine.startswith("onnx"):
            import torch

            torch.set_num_threads(threads or min(torch.get_num_threads(), available_cores()))
        self._engine = self._load_engine(candidates, threads, batch_size)

    def _load_engine(self, candidates: int, threads: int | None, batch_size: int | None) -> Engine:
        if self.engine.startswith("onnx"):
            from modeling_synnat.runtime.onnx_engine import OnnxEngine

            graph = find_graph(self.checkpoint, candidates, int8=self.engine == "onnx")
            return OnnxEngine(graph, threads or available_cores(), batch_size)

        from modeling_synnat.model.auto import load_weights
        from modeling_synnat.runtime.torch_engine import CudaGraphEngine, TorchEngine

        kind = CudaGraphEngine if self.engine == "cuda" else TorchEngine
        return kind(load_weights(self.checkpoint).network, candidates, batch_size)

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
        for indices, tokens, scores in self._engine.run(sources):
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
        return by_folded_form(load_spellings(self.checkpoint) + words)
