"""`generate`, in Transformers' terms: each of its options is honoured or rejected."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig
from transformers.utils import ModelOutput, logging

from .decoding import choose_tokens, run_decoder
from .network import Network
from .npd import TeacherRanking
from .recording import recording

_HONOURED = {
    "max_length",
    "max_new_tokens",
    "return_dict_in_generate",
    "output_scores",
    "output_logits",
    "output_hidden_states",
    "output_attentions",
}
# What trainers, pipelines and stored generation configs always bring. None of it changes a single pass.
_MOOT = {"labels", "synced_gpus", "use_cache", "transformers_version", "_from_model_config"}
_MOOT |= {"bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id"}

logger = logging.get_logger(__name__)


@dataclass
class SynNATGenerateOutput(ModelOutput):
    sequences: Tensor | None = None  # (batch, tgt_len), with no start token
    sequences_scores: Tensor | None = None  # (batch,): the mean log-probability of the tokens under `scores`
    scores: tuple[Tensor, ...] | None = (
        None  # For each position, the (batch, vocab) logits of the slot that wrote it
    )
    logits: tuple[Tensor, ...] | None = None  # The same
    encoder_hidden_states: tuple[Tensor, ...] | None = None
    decoder_hidden_states: tuple[Tensor, ...] | None = None
    encoder_attentions: tuple[Tensor, ...] | None = None
    decoder_attentions: tuple[Tensor, ...] | None = None
    cross_attentions: tuple[Tensor, ...] | None = None


def read_options(config: GenerationConfig, given: dict[str, Any]) -> dict[str, Any]:
    """`given` over `config`. Raises `ValueError` for an option that asks for what one pass cannot do."""
    # Trainers write the library's defaults into a model's config, among them a `max_length` of 20.
    defaults = GenerationConfig._get_default_generation_params()
    options = {name: value for name, value in config.to_diff_dict().items() if value != defaults.get(name)}
    options = {
        name: value for name, value in (options | given).items() if value is not None and name not in _MOOT
    }
    if options.pop("num_beams", 1) > 1:
        # Scripts written for other models pass it as a matter of course.
        logger.warning_once("SynNAT writes all tokens at once, so there is no search for num_beams to widen.")
    if unknown := [n for n, value in options.items() if n not in _HONOURED and value != defaults.get(n)]:
        raise ValueError(f"SynNAT's generate does not support {', '.join(unknown)}.")
    return options


def generate(
    network: Network,
    input_ids: Tensor,
    mask: Tensor | None,
    candidates: int,
    ranking: TeacherRanking | None,
    options: dict[str, Any],
) -> Tensor | SynNATGenerateOutput:
    pad = network.config.pad_token_id
    with recording(
        network, options.get("output_hidden_states", False), options.get("output_attentions", False)
    ) as seen:
        decoded = run_decoder(network, network.encode(input_ids, mask), candidates, static_shapes=False)
    tokens, scores = choose_tokens(network, decoded, candidates)
    if ranking is not None:
        scores = ranking.scores(input_ids if mask is None else input_ids.masked_fill(~mask, pad), tokens)
    rows = torch.arange(len(tokens), device=tokens.device) * candidates + scores.argmax(1).to(tokens.device)
    best = tokens.flatten(0, 1)[rows]
    # The slots that emit a token, from left to right.
    width = max(int((best != pad).sum(1).max()), 1)
    limit = options.get("max_new_tokens", options.get("max_length"))
    slots = (best == pad).byte().argsort(dim=1, stable=True)[:, :width][:, :limit]
    sequences = best.gather(1, slots)
    if not options.get("return_dict_in_generate"):
        return sequences

    outputs: dict[str, Any] = dict(seen)
    if options.get("output_scores") or options.get("output_logits"):
        states = decoded.states[rows].take_along_dim(slots[:, :, None], dim=1)
        logits, real = (
            network.vocabulary.logits(states)[:, :, : network.config.vocab_size].float(),
            sequences != pad,
        )
        log_probs = logits.log_softmax(2).gather(2, sequences[:, :, None])[:, :, 0]
        outputs["sequences_scores"] = (log_probs * real).sum(1) / real.sum(1).clamp(min=1)
        outputs |= {name: logits.unbind(1) for name in ("scores", "logits") if options.get(f"output_{name}")}
    return SynNATGenerateOutput(sequences, **outputs)
