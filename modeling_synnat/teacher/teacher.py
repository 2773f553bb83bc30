"""Any `AutoModelForSeq2SeqLM` as a translator of sentences, under Transformers or CTranslate2."""

import logging
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from modeling_synnat.data.batching import length_batches, pad
from modeling_synnat.data.files import PathLike, find_checkpoint, read_json
from modeling_synnat.model import SynNATConfig

BACKENDS = ("auto", "transformers", "ctranslate2")
# For models without a position table, such as T5.
_DEFAULT_MAX_SOURCE = 512
_CPU_TOKENS, _GPU_BUDGET = 1500, 2**28

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TeacherOptions:
    num_beams: int = 1
    outputs: int = 1  # The best beams to return for each source.
    prefix: str = ""  # T5's "translate English to German: ", or a multilingual Opus-MT's ">>deu<< ".
    source_code: str | None = None  # The language tokens of NLLB, mBART or M2M100.
    target_code: str | None = None
    max_tokens: int | None = None  # Source tokens a batch; by default, what suits the device.
    forced_length: bool = False  # For timing random weights: stop at the length of the source.

    def __post_init__(self) -> None:
        for name in ("num_beams", "outputs", "max_tokens"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and value >= 1):
                raise ValueError(f"{name} is {value!r}, but must be an integer of at least 1.")
        if self.outputs > self.num_beams:
            raise ValueError(f"outputs is {self.outputs}, but num_beams is only {self.num_beams}.")


class Output(NamedTuple):
    text: str
    truncated: bool  # The source or the output hit a length limit.


class Teacher(ABC):
    backend: str

    def __init__(self, tokenizer: Any, config: Any, options: TeacherOptions, on_gpu: bool) -> None:
        self.tokenizer, self.options = tokenizer, options
        self.max_length = getattr(config, "max_position_embeddings", _DEFAULT_MAX_SOURCE)
        # Every beam of every sentence holds a whole vocabulary's logits.
        gpu_tokens = _GPU_BUDGET // max(config.vocab_size * options.num_beams, 8000)
        self.max_tokens = options.max_tokens or (gpu_tokens if on_gpu else _CPU_TOKENS)
        if options.source_code:
            self._language_token(options.source_code)
            tokenizer.src_lang = options.source_code
        self.first_token = self._language_token(options.target_code) if options.target_code else None

    def _language_token(self, code: str) -> int:
        vocabulary = self.tokenizer.get_vocab()
        token = vocabulary.get(code, vocabulary.get(f"__{code}__"))  # The second is M2M100's spelling.
        if token is None:
            raise ValueError(f"The teacher has no language token {code!r}.")
        return token

    def _encode(self, texts: list[str]) -> list[list[int]]:
        if not self.tokenizer.is_fast:
            return self.tokenizer(texts, verbose=False)["input_ids"]
        # The wrapper's own work would be a tenth of a small model's time.
        backend = self.tokenizer.backend_tokenizer
        backend.no_padding()
        backend.no_truncation()
        return [encoding.ids for encoding in backend.encode_batch_fast(texts)]

    def _decode(self, rows: list[list[int]]) -> list[str]:
        if not self.tokenizer.is_fast:
            return self.tokenizer.batch_decode(rows, skip_special_tokens=True)
        return self.tokenizer.backend_tokenizer.decode_batch(rows)

    @abstractmethod
    def _generate(self, batches: list[list[list[int]]]) -> list[list[int]]:
        """`options.outputs` id lists for each source of each batch, from the first token to the end token."""

    def _output_limit(self, source_length: int) -> int:
        return min(
            source_length if self.options.forced_length else 2 * source_length + 10, self.max_length - 1
        )

    def outputs(self, texts: list[str]) -> list[list[Output]]:
        if not texts:
            return []
        encoded = self._encode([self.options.prefix + text for text in texts])
        sources = [
            ids if len(ids) <= self.max_length else ids[: self.max_length - 1] + ids[-1:] for ids in encoded
        ]
        batches = length_batches(list(map(len, sources)), self.max_tokens)
        order = [index for batch in batches for index in batch for _ in range(self.options.outputs)]
        generated = self._generate([[sources[index] for index in batch] for batch in batches])
        # Each sentence has its own limit, so that its neighbours do not decide where a loop is cut.
        targets = [
            ids[: self._output_limit(len(sources[i]))] for i, ids in zip(order, generated, strict=True)
        ]
        results: list[list[Output]] = [[] for _ in texts]
        end = self.tokenizer.eos_token_id
        for index, ids, text in zip(order, targets, self._decode(targets), strict=True):
            truncated = len(encoded[index]) > self.max_length or end not in ids
            results[index].append(Output(text.strip(), truncated))
        return results

    def translate(self, texts: list[str]) -> list[str]:
        return [outputs[0].text for outputs in self.outputs(texts)]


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


def find_teacher(name: PathLike) -> Path:
    folder = find_checkpoint(name)
    if read_json(folder / "config.json").get("model_type") == SynNATConfig.model_type:
        raise ValueError(f"{name} is a SynNAT model, and a teacher must be autoregressive.")
    return folder


def load_weights(folder: Path, **settings: Any) -> Any:
    """The model in `folder` in fp32, from safetensors and without remote code."""
    try:
        model, loading = AutoModelForSeq2SeqLM.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            **settings,
        )
    except SafetensorError as error:
        raise ValueError(f"The weights in {folder} are damaged: {error}") from error
    # New weights are expected only where `settings` add a part.
    if loading["mismatched_keys"] or (loading["missing_keys"] and not settings):
        raise ValueError(f"The weights in {folder} do not fit the model's settings.")
    return model


def load_autoregressive(name: PathLike, device: torch.device | None = None) -> tuple[Any, Any]:
    """A teacher's model and tokenizer. On a GPU, in bfloat16."""
    folder = find_teacher(name)
    model = load_weights(folder)
    if device is not None and device.type == "cuda":
        # cuDNN plans attention anew for each shape, and decoding meets a new shape at every step.
        torch.backends.cuda.enable_cudnn_sdp(False)
        model.to(device, torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float32)
    return model.eval(), AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def load_teacher(
    name: PathLike, options: TeacherOptions, device: torch.device, backend: str = "auto"
) -> Teacher:
    """With `auto`, a CPU uses CTranslate2 if that is installed and supports the model."""
    folder = find_teacher(name)
    if backend == "ctranslate2" or (backend == "auto" and device.type == "cpu" and find_spec("ctranslate2")):
        try:
            return CTranslate2Teacher(folder, options, workers=torch.get_num_threads())
        except (ValueError, NotImplementedError) as error:
            if backend != "auto":
                raise
            logger.info("Using Transformers, not CTranslate2: %.80s", error)
    return TransformersTeacher(*load_autoregressive(folder, device), options)
