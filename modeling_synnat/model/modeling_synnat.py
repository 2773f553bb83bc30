"""The Transformers classes."""

from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, ClassVar

import torch
from huggingface_hub import HfApi
from torch import Tensor, nn
from transformers import AutoTokenizer, GenerationMixin, PreTrainedModel, initialization

from .batch_vocabulary import BatchVocabulary
from .card import basic_card
from .configuration_synnat import SynNATConfig
from .decoding import decode, left_align, run_decoder
from .layers import Positions
from .length import MAX_OFFSET
from .neighbours import TokenProjection
from .network import Network, Vocabulary
from .npd import teacher_scores
from .objective import SynNATOutput, compute_losses

if TYPE_CHECKING:
    # Saving copies the files that this one imports, and the pipeline must travel with them.
    from .translation_pipeline import TranslationPipeline  # noqa: F401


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
    _supports_sdpa = True
    _no_split_modules: ClassVar[list[str]] = ["Network"]  # type: ignore[misc]

    def __init__(self, config: SynNATConfig) -> None:
        config.check()
        super().__init__(config)
        self.network = Network(config)
        # SynNAT's trainer lowers this towards `config.final_glance_ratio`.
        self.glance_ratio = config.glance_ratio
        # Belongs to one fine-tuning run, so it is not saved with the weights.
        self.bigram_share = 0.0
        self.post_init()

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

    def _source_mask(self, input_ids: Tensor, attention_mask: Tensor | None) -> Tensor:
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
        **kwargs: Any,
    ) -> SynNATOutput:
        """Returns the slots' logits and, given `labels` (right-padded with -100), the losses.

        Glances in training mode only. Losses are divided by `num_items_in_batch` if it is given,
        else by the number of target tokens in the pairs that fit their slots. With a `batch_vocabulary`,
        which must hold the labels, the padding id and the blank, only its tokens are scored and no
        logits are returned.
        """
        source = self.network.encode(input_ids, self._source_mask(input_ids, attention_mask))
        if labels is None:
            states = run_decoder(self.network, source, candidates=1, static_shapes=False).states
            return SynNATOutput(logits=self.network.vocabulary.logits(states))
        glance_ratio = self.glance_ratio if self.training else 0.0
        return compute_losses(
            self.network,
            source,
            labels,
            glance_ratio,
            self.bigram_share,
            num_items_in_batch,
            batch_vocabulary,
        )

    def _length_candidates(self, requested: int | None, has_teacher: bool) -> int:
        """The number of lengths to decode. Raises `ValueError` if this model cannot do as asked."""
        count = self.config.num_length_candidates if requested is None else requested
        if self.config.ctc and (count != 1 or has_teacher):
            raise ValueError("Length candidates and a ranking teacher need a model without CTC.")
        if not 1 + has_teacher <= count <= MAX_OFFSET:
            raise ValueError(
                f"num_length_candidates is {count}, but must be from {1 + has_teacher} to {MAX_OFFSET}."
            )
        return count

    @torch.no_grad()
    def generate(  # type: ignore[override]
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        *,
        num_length_candidates: int | None = None,
        teacher: PreTrainedModel | None = None,
        tokenizer: Any = None,
        teacher_tokenizer: Any = None,
        teacher_prefix: str = "",
        **kwargs: Any,
    ) -> Tensor:
        """Translates a right-padded batch; returns (batch, tgt_len) ids, right-padded too.

        For NPD, give `num_length_candidates`. The model's own scores rank them unless there is a
        `teacher`, which needs this model's `tokenizer` and its own `teacher_tokenizer`. Options of
        step-by-step decoding, such as `max_length` and `num_beams`, have no effect.
        """
        count = self._length_candidates(num_length_candidates, teacher is not None)
        if teacher is not None and (tokenizer is None or teacher_tokenizer is None):
            raise ValueError("Ranking by a teacher needs both `tokenizer` and `teacher_tokenizer`.")
        if len(input_ids) == 0:
            return input_ids
        mask = self._source_mask(input_ids, attention_mask)
        padded = not mask.all()
        if mask.shape[1] == 0 or (padded and not mask[:, 0].all()):
            raise ValueError("Every source needs at least one token, and padding goes on the right.")
        tokens, scores = decode(self.network, input_ids, mask if padded else None, count)
        if teacher is not None:
            source_ids = input_ids.masked_fill(~mask, self.config.pad_token_id).tolist()
            sources = tokenizer.batch_decode(source_ids, skip_special_tokens=True)
            candidates = tokenizer.batch_decode(tokens.flatten(0, 1).tolist(), skip_special_tokens=True)
            scores = teacher_scores(
                teacher, teacher_tokenizer, [teacher_prefix + s for s in sources], candidates
            )
        best = scores.argmax(1).to(tokens.device)[:, None, None]
        return left_align(tokens.take_along_dim(best, dim=1)[:, 0], self.config.pad_token_id)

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
        private unless told otherwise. `commit` goes to `HfApi.upload_folder`.
        """
        if tokenizer is None and not self.name_or_path:
            raise ValueError("This model was not loaded from a checkpoint, so pass its `tokenizer`.")
        if tokenizer is None:
            tokenizer = AutoTokenizer.from_pretrained(self.name_or_path, config=self.config, token=token)
        api = HfApi(token=token)
        repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        with TemporaryDirectory() as folder:
            self.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
            if not api.file_exists(repo_id, "README.md"):
                basic_card(self.config, repo_id).save(f"{folder}/README.md")
            return api.upload_folder(repo_id=repo_id, folder_path=folder, **commit)


class SynNATForConditionalGeneration(SynNATModel, GenerationMixin):
    """`SynNATModel` under the name that `AutoModelForSeq2SeqLM` looks for; the weights are the same."""

    _auto_class = "AutoModelForSeq2SeqLM"
