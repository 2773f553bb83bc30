"""BLEU and chrF through `evaluate`, without the network."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import datasets
import evaluate
import numpy as np
import regex
from sacrebleu.metrics import BLEU, CHRF

from modeling_synnat.text.lines import clean


class TranslationMetric(evaluate.Metric):
    """Cased sacreBLEU and chrF with their signatures, and how often words are repeated or doubled."""

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features(
            predictions=datasets.Value("string"), references=datasets.Value("string")
        )
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)

    def _compute(
        self, predictions: list[str], references: list[str], tokenize: str = "13a"
    ) -> dict[str, Any]:
        predictions, references = list(map(clean, predictions)), list(map(clean, references))
        bleu, chrf = BLEU(tokenize=tokenize, force=True), CHRF()
        return {
            "bleu": bleu.corpus_score(predictions, [references]).score,
            "chrf": chrf.corpus_score(predictions, [references]).score,
            "repeated_tokens": repeated_token_rate(predictions),
            "doubled_words": doubled_word_rate(predictions, references),
            "bleu_signature": str(bleu.get_signature()),
            "chrf_signature": str(chrf.get_signature()),
        }


def repeated_token_rate(texts: list[str]) -> float:
    """The percentage of sacreBLEU's tokens that equal the token before them."""
    tokenize = BLEU().tokenizer
    sentences = [tokenize(text).split() for text in texts]
    repeats = sum(a == b for tokens in sentences for a, b in pairwise(tokens))
    return 100 * repeats / max(1, sum(map(len, sentences)))


def doubled_word_rate(texts: list[str], references: list[str]) -> float:
    """The percentage of texts that have a word twice or more which their reference has once."""
    counts = (
        [Counter(regex.findall(r"\w+(?:['’]\w+)*", text.casefold())) for text in side]
        for side in (texts, references)
    )
    doubled = sum(
        any(count > 1 and wanted[word] == 1 for word, count in found.items())
        for found, wanted in zip(*counts, strict=True)
    )
    return 100 * doubled / max(1, len(texts))


def score(predictions: list[str], references: list[str], tokenize: str = "13a") -> dict[str, Any]:
    metric = TranslationMetric(keep_in_memory=True)
    return metric.compute(predictions=predictions, references=references, tokenize=tokenize)


def bleu(predictions: list[str], references: list[str]) -> float:
    """The `bleu` of `score` alone, for loops that need it often."""
    return BLEU(force=True).corpus_score(list(map(clean, predictions)), [list(map(clean, references))]).score


def metrics_for_trainer(tokenizer: Any) -> Callable[[Any], dict[str, float]]:
    """A `compute_metrics` for a `Seq2SeqTrainer` with `predict_with_generate`."""

    def compute_metrics(prediction: Any) -> dict[str, float]:
        predictions, references = (
            tokenizer.batch_decode(np.where(ids < 0, tokenizer.pad_token_id, ids), skip_special_tokens=True)
            for ids in (prediction.predictions, prediction.label_ids)
        )
        return {
            name: value
            for name, value in score(predictions, references).items()
            if not isinstance(value, str)
        }

    return compute_metrics
