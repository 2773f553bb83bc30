"""Counters CTC's taste for silence: where several words share the probability, the blank beats each of them."""

from collections.abc import Callable

from modeling_synnat.evaluation.scores import bleu
from modeling_synnat.model.network import Network

_STEP, _MAX_PENALTY = 0.5, 4.0


def fit_blank_penalty(
    network: Network, translate: Callable[[], list[str]], unpenalised: list[str], references: list[str]
) -> tuple[float, list[str]]:
    """Lowers the blank's output bias by the amount that validates best. Returns that amount, and its output."""
    bias, blank = network.vocabulary.bias.data, network.config.blank_id
    trained, penalty = bias[blank].item(), 0.0
    best, best_outputs, best_bleu = 0.0, unpenalised, bleu(unpenalised, references)
    # BLEU is noisy, so one step downhill does not end the search.
    while (penalty := penalty + _STEP) <= min(best + 2 * _STEP, _MAX_PENALTY):
        bias[blank] = trained - penalty
        outputs = translate()
        if (score := bleu(outputs, references)) > best_bleu:
            best, best_outputs, best_bleu = penalty, outputs, score
    bias[blank] = trained - best
    return best, best_outputs
