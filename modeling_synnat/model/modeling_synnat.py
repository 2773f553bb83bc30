"""The Transformers classes."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import torch
from huggingface_hub import CommitOperationAdd, HfApi
from torch import Tensor, nn
from transformers import AutoTokenizer, GenerationConfig, GenerationMixin, PreTrainedModel, initialization
from transformers.utils import cached_file

from .batch_vocabulary import BatchVocabulary
from .card import basic_card
from .companions import Companions
from .configuration_synnat import SynNATConfig
from .decoding import run_decoder
from .generation import SynNATGenerateOutput, generate, read_options
from .layers import Positions
from .neighbours import TokenProjection
from .network import Network, Vocabulary
from .npd import TeacherRanking
from .objective import SynNATOutput, compute_losses
from .recording import recording
from .rules import check_candidates

# Importing it registers it, and saving copies the files that this one imports.
from .translation_pipeline import TranslationPipeline  # noqa: F401

_HUB_OPTIONS = (
    "cache_dir",
    "force_download",
    "local_files_only",
    "proxies",
    "revision",
    "subfolder",
    "token",
)


def upload(api: HfApi, repo_id: str, files: dict[str, Path | bytes], private: bool, **commit: Any) -> Any:
    """Creates the repository if need be, and commits `files` to it at once."""
    repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
    operations = [CommitOperationAdd(name, content) for name, content in files.items()]
    commit.setdefault("commit_message", "Upload SynNAT model")
    return api.create_commit(repo_id, operations, **commit)


class SynNATModel(PreTrainedModel, GenerationMixin):
    """A translator that predicts all target tokens in one pass.

    >>> tokenizer = AutoTokenizer.from_pretrained(DEFAULT_MODEL)
    >>> model = AutoModel.from_pretrained(DEFAULT_MODEL)
    >>> ids = model.generate(**tokenizer(["Wo ist der Bahnhof?"], return_tensors="pt"))
    >>> tokenizer.batch_decode(ids, skip_special_tokens=True)
    """

    config_class = SynNATConfig
    config: SynNATConfig
    base_model_prefix = "network"
    _auto_class = "AutoModel"
    _supports_sdpa = supports_gradient_checkpointing = True
    _no_split_modules: ClassVar[list[str]] = ["Network"]  # type: ignore[misc]

    def __init__(self, config: SynNATConfig) -> None:
        config.check()
        super().__init__(config)
        self.network = Network(config)
        self.companions = Companions(config)
        # SynNAT's trainer lowers this towards `config.final_glance_ratio`.
        self.glance_ratio = config.glance_ratio
        # Belongs to one fine-tuning run, so it is not saved with the weights.
        self.bigram_share = 0.0
        self.post_init()

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        loaded = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        if pretrained_model_name_or_path and model.config.companions is None:
            hub = {name: kwargs[name] for name in _HUB_OPTIONS if name in kwargs}
            hub |= {
                f"_raise_exceptions_for_{what}": False for what in ("missing_entries", "connection_errors")
            }
            model.companions.adopt_files(
                lambda name: cached_file(pretrained_model_name_or_path, name, **hub), model.network
            )
        return loaded

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, Positions):
            module.fill()
        elif isinstance(module, Vocabulary):
            initialization.normal_(module.weight, std=self.config.d_model**-0.5)
            initialization.zeros_(module.bias)
        elif isinstance(module, TokenProjection):
            # Embeddings are short beside normalised states; this lets both count from the first step.
            initialization.normal_(module.weight, std=0.2)
        else:
            super()._init_weights(module)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.network.vocabulary

    def resize_token_embeddings(
        self,
        new_num_tokens: int | None = None,
        pad_to_multiple_of: int | None = None,
        mean_resizing: bool = True,
    ) -> nn.Embedding:
        """`new_num_tokens` counts the tokenizer's ids. Under CTC the matrix has one more row, for the blank."""
        step = pad_to_multiple_of or 1
        size = -(-(new_num_tokens or self.config.vocab_size) // step) * step
        if size <= self.config.pad_token_id:
            raise ValueError(f"{size} tokens would leave out the padding id, {self.config.pad_token_id}.")
        self.network.vocabulary.resize(self.config.vocab_size, size, mean_resizing)
        self.config.vocab_size = size
        return self.network.vocabulary

    def _source_mask(
        self, input_ids: Tensor, attention_mask: Tensor | None, labels: Tensor | None = None
    ) -> Tensor:
        """Also checks the ids: one past the vocabulary would pass for the blank."""
        if any(ids is not None and (ids >= self.config.vocab_size).any() for ids in (input_ids, labels)):
            raise ValueError(
                f"A token id is not below vocab_size, {self.config.vocab_size}. After adding tokens, "
                "call model.resize_token_embeddings(len(tokenizer))."
            )
        if input_ids.shape[1] > self.config.max_position_embeddings:
            raise ValueError(
                f"The source has {input_ids.shape[1]} tokens, and max_position_embeddings is "
                f"{self.config.max_position_embeddings}: split it, as `Translator` does."
            )
        return input_ids != self.config.pad_token_id if attention_mask is None else attention_mask.bool()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        batch_vocabulary: BatchVocabulary | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        return_dict: bool | None = None,
        **kwargs: Any,
    ) -> SynNATOutput | tuple[Any, ...]:
        """Returns the slots' logits and, given `labels` (right-padded with -100), the losses.

        Glances in training mode only. Losses are divided by `num_items_in_batch` if it is given, else by
        the number of target tokens. With a `batch_vocabulary`, which must hold the labels, the padding id
        and the blank, only its tokens are scored and no logits are returned.
        """
        if unknown := [name for name, value in kwargs.items() if value is not None and name != "use_cache"]:
            raise ValueError(f"SynNAT's forward does not support {', '.join(unknown)}.")
        config, network = self.config, self.network
        hidden_states = config.output_hidden_states if output_hidden_states is None else output_hidden_states
        attentions = config.output_attentions if output_attentions is None else output_attentions
        with recording(network, hidden_states, attentions) as seen:
            source = network.encode(input_ids, self._source_mask(input_ids, attention_mask, labels))
            if labels is None:
                states = run_decoder(network, source, candidates=1, static_shapes=False).states
                output = SynNATOutput(logits=network.vocabulary.logits(states))
            else:
                ratio = self.glance_ratio if self.training else 0.0
                output = compute_losses(
                    network, source, labels, ratio, self.bigram_share, num_items_in_batch, batch_vocabulary
                )
        output = SynNATOutput(**output, **seen)
        return output if (config.return_dict if return_dict is None else return_dict) else output.to_tuple()

    @torch.no_grad()
    def generate(  # type: ignore[override]
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        inputs: Tensor | None = None,
        generation_config: GenerationConfig | None = None,
        num_length_candidates: int | None = None,
        teacher: PreTrainedModel | None = None,
        tokenizer: Any = None,
        teacher_tokenizer: Any = None,
        teacher_prefix: str = "",
        **kwargs: Any,
    ) -> Tensor | SynNATGenerateOutput:
        """Translates a right-padded batch; returns (batch, tgt_len) ids, right-padded too.

        For NPD, give `num_length_candidates`. The model's own scores rank them unless there is a
        `teacher`, which needs this model's `tokenizer` and its own `teacher_tokenizer`. Raises
        `ValueError` for an option of step-by-step decoding, such as `do_sample`.
        """
        options = read_options(generation_config or self.generation_config, kwargs)
        count = self.config.num_length_candidates if num_length_candidates is None else num_length_candidates
        check_candidates(count, self.config.ctc, teacher is not None)
        if teacher is not None and (tokenizer is None or teacher_tokenizer is None):
            raise ValueError("Ranking by a teacher needs both `tokenizer` and `teacher_tokenizer`.")
        if (input_ids := inputs if input_ids is None else input_ids) is None:
            raise ValueError("generate needs input_ids.")
        if len(input_ids) == 0:
            return SynNATGenerateOutput(input_ids) if options.get("return_dict_in_generate") else input_ids
        mask = self._source_mask(input_ids, attention_mask)
        padded = not mask.all()
        if mask.shape[1] == 0 or (padded and not mask[:, 0].all()):
            raise ValueError("Every source needs at least one token, and padding goes on the right.")
        ranking = (
            None if teacher is None else TeacherRanking(teacher, teacher_tokenizer, tokenizer, teacher_prefix)
        )
        return generate(self.network, input_ids, mask if padded else None, count, ranking, options)

    def save_with_tokenizer(self, folder: str, tokenizer: Any = None, token: str | None = None) -> None:
        """`tokenizer` is by default the one beside the checkpoint that was loaded."""
        if tokenizer is None and not self.name_or_path:
            raise ValueError("This model was not loaded from a checkpoint, so pass its `tokenizer`.")
        if tokenizer is None:
            tokenizer = AutoTokenizer.from_pretrained(self.name_or_path, config=self.config, token=token)
        self.save_pretrained(folder)
        tokenizer.save_pretrained(folder)

    def push_to_hub(
        self,
        repo_id: str,
        *,
        tokenizer: Any = None,
        private: bool = True,
        token: str | None = None,
        **commit: Any,
    ) -> Any:
        """Uploads weights, code, tokenizer and, if the repository has none, a card.

        `tokenizer` is by default the one beside the checkpoint that was loaded. A new repository is
        private unless told otherwise. `commit` goes to `HfApi.create_commit`.
        """
        api = HfApi(token=token)
        repo_id = repo_id if "/" in repo_id else f"{api.whoami()['name']}/{repo_id}"
        with TemporaryDirectory() as folder:
            self.save_with_tokenizer(folder, tokenizer, token)
            if not api.file_exists(repo_id, "README.md"):
                basic_card(self.config, repo_id).save(f"{folder}/README.md")
            return upload(
                api, repo_id, {path.name: path for path in Path(folder).iterdir()}, private, **commit
            )


class SynNATForConditionalGeneration(SynNATModel, GenerationMixin):
    """`SynNATModel` under the name that `AutoModelForSeq2SeqLM` looks for; the weights are the same."""

    _auto_class = "AutoModelForSeq2SeqLM"
