"""Draws the vocabulary that each update scores."""

import random
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from torch import Tensor

from modeling_synnat.model.batch_vocabulary import BatchVocabulary

RANDOM_TOKENS = 256
# The end of a run scores every token, so that rare ones have met all their rivals.
WHOLE_VOCABULARY_SHARE = 0.08
# Below this size a batch would hold most of the vocabulary anyway.
MIN_VOCABULARY = 2000
_COUNTED_BATCHES = 2000


class VocabularySampler:
    """Counts the target tokens of the packed `batches`. Unless `enabled`, it always gives the whole vocabulary."""

    def __init__(self, batches: Dataset, model: Any, enabled: bool) -> None:
        self.size = len(model.get_input_embeddings().weight)
        self.enabled = enabled and self.size >= MIN_VOCABULARY
        counts = np.zeros(self.size)
        for index in np.random.default_rng(0).permutation(len(batches))[:_COUNTED_BATCHES].tolist():
            labels = batches[index]["labels"]
            counts += np.bincount(labels[labels >= 0], minlength=self.size)
        self.frequencies = torch.from_numpy(counts / counts.sum()).float()
        # Ids past the tokenizer's are the CTC blank.
        self.always = torch.tensor([model.config.pad_token_id, *range(model.config.vocab_size, self.size)])
        self.frequencies[self.always] = torch.inf

    def draw(self, labels: Tensor, seed: int, step: int, steps: int) -> BatchVocabulary:
        """The tokens of `labels`, and random ones that follow from `seed` and `step`, so that a run can resume."""
        if not self.enabled or step >= (1 - WHOLE_VOCABULARY_SHARE) * steps:
            return BatchVocabulary.whole(self.size, labels.device)
        tokens = labels[labels >= 0].cpu()
        drawn = random.Random(f"{seed} {step}").choices(range(self.size), k=RANDOM_TOKENS)
        ids = torch.cat([tokens, torch.tensor(drawn), self.always]).unique()
        # Frequent tokens are rivals in every update, and rare ones seldom. Uncorrected, rare ones would win.
        chances = -torch.expm1(-(self.frequencies[ids] * len(tokens) + RANDOM_TOKENS / self.size))
        return BatchVocabulary(ids.to(labels.device), -chances.log().to(labels.device))
