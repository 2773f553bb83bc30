"""Gives a trained student the narrowest shortlist that leaves its validation output all but unchanged."""

from collections.abc import Callable

import numpy as np
from datasets import Dataset

from modeling_synnat.evaluation.scores import bleu
from modeling_synnat.model.network import Network
from modeling_synnat.runtime.shortlist import SearchedVocabulary, Shortlist, learn_shortlist

_WIDTHS = (12, 24, 48)
_COMMON = (256, 1024)  # The fewest and the most tokens that every sentence may use.
# What a list may cost in BLEU, and the least BLEU of its output against the unrestricted output.
_MAX_LOSS, _MIN_AGREEMENT = 0.1, 95.0
_SAMPLE_TOKENS = 5_000_000
# Below this size the whole output layer is about as cheap.
_MIN_VOCABULARY = 2000


def widest_shortlist(batches: Dataset, vocab_size: int) -> Shortlist | None:
    """Learnt from a sample of the packed corpus."""
    if vocab_size < _MIN_VOCABULARY:
        return None
    sides: dict[str, list[np.ndarray]] = {"input_ids": [], "labels": []}
    tokens = 0
    for index in np.random.default_rng(0).permutation(len(batches)).tolist():
        batch = batches[index]
        for name, sentences in sides.items():
            sentences += [row[row >= 0] for row in batch[name].reshape(batch["size"], -1)]
        if (tokens := tokens + len(batch["labels"])) > _SAMPLE_TOKENS:
            break
    common = int(np.clip(vocab_size // 16, *_COMMON))
    return learn_shortlist(sides["input_ids"], sides["labels"], vocab_size, common, _WIDTHS[-1])


def narrow_shortlist(
    widest: Shortlist,
    network: Network,
    translate: Callable[[], list[str]],
    unrestricted: list[str],
    references: list[str],
) -> Shortlist | None:
    """`translate` decodes the validation set with `network`, as it did for `unrestricted`."""
    size, vocabulary = network.config.vocab_size, network.vocabulary
    least = bleu(unrestricted, references) - _MAX_LOSS
    try:
        for shortlist in (widest.narrowed(width) for width in _WIDTHS if width <= widest.table.shape[1]):
            network.vocabulary = SearchedVocabulary(vocabulary, shortlist, size)  # type: ignore[assignment]
            outputs = translate()
            if bleu(outputs, references) >= least and bleu(outputs, unrestricted) >= _MIN_AGREEMENT:
                return shortlist
        return None
    finally:
        network.vocabulary = vocabulary
