"""Teachers under Transformers and under CTranslate2, and the choice between them."""

import logging
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

from modeling_synnat.checkpoint.files import PathLike
from modeling_synnat.checkpoint.stored import TeacherCheckpoint
from modeling_synnat.data.batching import pad
from modeling_synnat.model.auto import SynNATConfig
from modeling_synnat.teacher.loading import load_autoregressive
from modeling_synnat.teacher.teacher import Teacher, TeacherOptions

BACKENDS = ("auto", "transformers", "ctranslate2")

logger = logging.getLogger(__name__)


class TransformersTeacher(Teacher):
    """Decodes with `generate`. A SynNAT model works too, which is how training validates both kinds."""

    backend = "transformers"

    def __init__(self, model: Any, tokenizer: Any, options: TeacherOptions) -> None:
        super().__init__(tokenizer, model.config, options, model.device.type == "cuda")
        self.model = model

    def _generate(self, batches: list[list[list[int]]]) -> list[list[int]]:
        pad_id, targets = self.tokenizer.pad_token_id, []
        start_tokens = 0 if isinstance(self.model.config, SynNATConfig) else 1
        forced = {} if self.first_token is None else {"forced_bos_token_id": self.first_token}
        for sources in batches:
            input_ids = torch.from_numpy(pad(sources, pad_id)).to(self.model.device)
            generated = self.model.generate(
                input_ids=input_ids,
                attention_mask=input_ids != pad_id,
                num_beams=self.options.num_beams,
                num_return_sequences=self.options.outputs,
                do_sample=False,
                max_length=1 + self._output_limit(input_ids.shape[1]),
                forced_eos_token_id=None,
                **forced,
            )
            targets += generated[:, start_tokens:].tolist()
        return targets


class CTranslate2Teacher(Teacher):
    """Converts the checkpoint and decodes in int8. Raises `ValueError` if it cannot be converted."""

    backend = "ctranslate2"

    def __init__(self, folder: Path, options: TeacherOptions, workers: int) -> None:
        import ctranslate2

        model, tokenizer = load_autoregressive(folder)
        super().__init__(tokenizer, model.config, options, on_gpu=False)
        if model.config.model_type == "marian" and tokenizer.pad_token_id != len(tokenizer) - 1:
            raise ValueError("CTranslate2 needs <pad> to be the last token of a Marian model.")
        converter = ctranslate2.converters.TransformersConverter(str(folder))
        converter.load_model = lambda *_, **__: model  # Loaded already, and from safetensors.
        self.converted = tempfile.TemporaryDirectory()
        converter.convert(self.converted.name, quantization="int8", force=True)
        self.use_vocabulary_map = False
        self.ids = tokenizer.get_vocab()
        self.tokens = {index: token for token, index in self.ids.items()}
        self.start(workers, threads_each=1)

    def start(self, workers: int, threads_each: int) -> None:
        import ctranslate2

        torch_threads = torch.get_num_threads()
        self.translator = ctranslate2.Translator(
            self.converted.name, compute_type="int8", inter_threads=workers, intra_threads=threads_each
        )
        # CTranslate2 has just set OpenMP's thread count, which torch shares.
        torch.set_num_threads(torch_threads)

    def _generate(self, batches: list[list[list[int]]]) -> list[list[int]]:
        prefix = None if self.first_token is None else [self.tokens[self.first_token]]
        pending = [
            self.translator.translate_batch(
                [[self.tokens[index] for index in source] for source in sources],
                target_prefix=prefix and [prefix] * len(sources),
                beam_size=self.options.num_beams,
                num_hypotheses=self.options.outputs,
                max_decoding_length=self._output_limit(len(sources[-1])),
                max_input_length=0,
                return_end_token=True,
                asynchronous=True,
                use_vmap=self.use_vocabulary_map,
            )
            for sources in batches
        ]
        hypotheses = (
            tokens for batch in pending for future in batch for tokens in future.result().hypotheses
        )
        return [[self.ids[token] for token in tokens if token in self.ids] for tokens in hypotheses]


def load_teacher(
    name: PathLike, options: TeacherOptions, device: torch.device, backend: str = "auto"
) -> Teacher:
    """With `auto`, a CPU uses CTranslate2 if that is installed and supports the model."""
    folder = TeacherCheckpoint(name).folder
    if backend == "ctranslate2" or (backend == "auto" and device.type == "cpu" and find_spec("ctranslate2")):
        try:
            return CTranslate2Teacher(folder, options, workers=torch.get_num_threads())
        except (ValueError, NotImplementedError) as error:
            if backend != "auto":
                raise
            logger.info("Using Transformers, not CTranslate2: %.80s", error)
    return TransformersTeacher(*load_autoregressive(folder, device), options)
