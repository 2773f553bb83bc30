"""The systems that a benchmark times, each set up to be as fast as it can."""

import copy
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoTokenizer

from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.data.batching import length_batches
from modeling_synnat.model.auto import load_weights
from modeling_synnat.runtime.shortlist import Shortlist, get_shortlist
from modeling_synnat.runtime.torch_engine import GraphCache
from modeling_synnat.runtime.translator import Translator
from modeling_synnat.teacher.backends import CTranslate2Teacher, TransformersTeacher
from modeling_synnat.teacher.loading import load_autoregressive
from modeling_synnat.teacher.teacher import TeacherOptions

Translate = Callable[[list[str]], list[str]]
# The default engine without the text layer, which the autoregressive peers do not have either.
BARE = "bare"

logger = logging.getLogger(__name__)


@dataclass
class Contender:
    """`single` and `batched` list equivalent set-ups, of which the fastest counts."""

    model: str
    engine: str
    single: list[Translate]
    batched: list[Translate]

    @classmethod
    def of(cls, model: str, engine: str, translate: Translate) -> "Contender":
        return cls(model, engine, [translate], [translate])


def student(name: str, folder: Path, engine: str, threads: int, **npd: Any) -> Contender:
    """`engine` is one of `Translator`'s, `generate` for the plain Transformers interface, or `BARE`."""
    if engine == BARE:
        bare = Translator(folder, threads=threads, **npd)
        return Contender.of(name, f"{bare.engine}, no text layer", bare.translate_sentences)
    if engine != "generate":
        chosen = Translator(folder, engine=engine, threads=threads, **npd)
        return Contender.of(name, chosen.engine, chosen.translate)
    model = load_weights(folder).to(_device())
    translator = TransformersTeacher(model, AutoTokenizer.from_pretrained(folder), TeacherOptions())
    return Contender.of(name, engine, translator.translate)


def greedy_options(options: TeacherOptions, is_teacher: bool) -> TeacherOptions:
    """Greedy decoding. Only the teacher needs its prefix and language codes."""
    if is_teacher:
        return replace(options, num_beams=1, outputs=1, max_tokens=None)
    return TeacherOptions(forced_length=options.forced_length)


def under_transformers(
    name: str, folder: Path, options: TeacherOptions, beams: list[int]
) -> Iterator[Contender]:
    model, tokenizer = load_autoregressive(folder, _device())
    for count in beams:
        teacher = TransformersTeacher(model, tokenizer, replace(options, num_beams=count))
        yield Contender.of(
            name, f"transformers, {f'beam {count}' if count > 1 else 'greedy'}", teacher.translate
        )
    if model.device.type == "cuda" and options.forced_length:
        yield Contender.of(name, "cuda graphs, greedy", _UnrolledTeacher(model, tokenizer, options).translate)


def under_ctranslate2(
    name: str, folder: Path, options: TeacherOptions, threads: int, students: list[StudentCheckpoint]
) -> Iterator[Contender]:
    """Greedy int8, and again with a vocabulary map if one of the `students` has a shortlist that fits."""
    if not find_spec("ctranslate2"):
        logger.warning("CTranslate2 is not installed, so its rows are missing: install the ct2 extra.")
        return
    try:
        base = CTranslate2Teacher(folder, options, workers=1)
    except (ValueError, NotImplementedError) as error:
        logger.warning("CTranslate2 cannot run %s: %.80s", name, error)
        return

    def variant(mapped: bool, workers: int, threads_each: int, max_tokens: int) -> Translate:
        teacher = copy.copy(base)
        teacher.use_vocabulary_map, teacher.max_tokens = mapped, max_tokens
        teacher.start(workers, threads_each)
        return teacher.translate

    alike = (s for s in students if not s.is_export and base.ids.items() <= s.tokenizer.get_vocab().items())
    shortlist = next(filter(None, (get_shortlist(load_weights(student)) for student in alike)), None)
    if shortlist is not None:
        _write_vocabulary_map(shortlist, base, Path(base.converted.name) / "vmap.txt")
    for mapped in [False] if shortlist is None else [False, True]:
        yield Contender(
            name,
            "ctranslate2 int8, greedy" + ", vmap" * mapped,
            [variant(mapped, 1, threads_each, 1) for threads_each in {1, threads}],
            [variant(mapped, threads, 1, max_tokens) for max_tokens in (256, 1024)],
        )


def _write_vocabulary_map(shortlist: Shortlist, teacher: CTranslate2Teacher, path: Path) -> None:
    """A line for each source token. The one with no key lists the tokens that are always allowed."""
    rows = {"": [*shortlist.common.tolist(), teacher.tokenizer.eos_token_id]}
    rows |= {token: shortlist.table[index].tolist() for token, index in teacher.ids.items()}
    lines = (f"{key}\t{' '.join(filter(None, map(teacher.tokens.get, row)))}\n" for key, row in rows.items())
    path.write_text("".join(lines), encoding="utf-8")


class _UnrolledTeacher(TransformersTeacher):
    """A whole greedy search as one CUDA graph. It knows its length beforehand, which flatters it."""

    def __init__(self, model: Any, tokenizer: Any, options: TeacherOptions) -> None:
        super().__init__(model, tokenizer, options)
        self.graphs = GraphCache(self._search)

    def _search(self, input_ids: Tensor) -> tuple[Tensor]:
        encoded, cache = self.model.get_encoder()(input_ids=input_ids), None
        tokens = [torch.full_like(input_ids[:, :1], self.model.config.decoder_start_token_id)]
        for _ in range(input_ids.shape[1]):
            step = self.model(
                encoder_outputs=encoded, decoder_input_ids=tokens[-1], past_key_values=cache, use_cache=True
            )
            cache = step.past_key_values
            tokens.append(step.logits.argmax(2))
        return (torch.cat(tokens[1:], dim=1),)

    @torch.no_grad()
    def _generate(self, batches: list[list[list[int]]]) -> list[list[int]]:
        sources = [source for batch in batches for source in batch]  # Sorted by length already.
        groups = length_batches(list(map(len, sources)), self.max_tokens, equal=True)
        return [
            row
            for group in groups
            for row in self.graphs(torch.tensor([sources[i] for i in group]))[0].tolist()
        ]


def _device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
