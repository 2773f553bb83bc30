"""Any `AutoModelForSeq2SeqLM` as a translator of sentences: prompts, batches and length limits."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

from modeling_synnat.data.batching import length_batches

# For models without a position table, such as T5.
_DEFAULT_MAX_SOURCE = 512
_CPU_TOKENS, _GPU_BUDGET = 1500, 2**28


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
    unspellable: bool = False  # The source or the output has a character that the teacher's vocabulary lacks.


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
        end, unknown = self.tokenizer.eos_token_id, self.tokenizer.unk_token_id
        for index, ids, text in zip(order, targets, self._decode(targets), strict=True):
            truncated = len(encoded[index]) > self.max_length or end not in ids
            unspellable = unknown in ids or unknown in encoded[index]
            results[index].append(Output(text.strip(), truncated, unspellable))
        return results

    def translate(self, texts: list[str]) -> list[str]:
        return [outputs[0].text for outputs in self.outputs(texts)]
