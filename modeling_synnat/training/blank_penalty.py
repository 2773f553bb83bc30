"""Counters CTC's taste for silence: where several words share the probability, the blank beats each of them."""

from collections.abc import Callable

from modeling_synnat.model.network import Network

_PENALTIES = (0.0, 0.5, 1.0, 1.5, 2.0)


def fit_blank_penalty(network: Network, validation_bleu: Callable[[], float]) -> tuple[float, float]:
    """Lowers the blank's output bias by the amount that validates best. Returns that amount, and its BLEU."""
    bias, blank = network.vocabulary.bias.data, network.config.blank_id
    trained, scores = bias[blank].item(), {}
    for penalty in _PENALTIES:
        bias[blank] = trained - penalty
        scores[penalty] = validation_bleu()
    best = max(scores, key=scores.__getitem__)
    bias[blank] = trained - best
    return best, scores[best]
