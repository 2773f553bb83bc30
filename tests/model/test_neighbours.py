"""The head's parallel decoding, against the loops that it stands for."""

import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from modeling_synnat import SynNATConfig
from modeling_synnat.model.neighbours import (
    CONTEXT_WEIGHT,
    NeighbourHead,
    context_slots,
    follow,
    times_written,
)

BLANK = 6


def choose_in_a_loop(head, states, scores, tokens, embeddings):
    """Picks, slot by slot, the candidate to which the training loss gives the lowest value."""
    labels = tokens[:, :, 0].clone()
    for slot in range(1, tokens.shape[1]):
        losses, counted = {}, (torch.arange(tokens.shape[1]) == slot)[None]
        for token in tokens[0, slot].tolist():
            labels[0, slot] = token
            losses[token] = head.loss(states, scores, tokens, labels, counted, embeddings)
        labels[0, slot] = min(losses, key=losses.get)
    return labels


def random_head(ctc, window, slots, seed, coverage=0):
    """A head, and the arguments that its `choose` takes for one sentence."""
    torch.manual_seed(seed)
    head = NeighbourHead(
        SynNATConfig(
            vocab_size=BLANK, d_model=8, ctc=ctc, neighbour_window=window, neighbour_coverage=coverage
        )
    )
    states, embeddings = torch.randn(1, slots, 8), torch.randn(BLANK + ctc, 8) * 3
    logits = torch.randn(1, slots, BLANK + ctc) + 2 * (torch.arange(BLANK + ctc) == BLANK)
    return head.requires_grad_(False), states, *logits.topk(3), embeddings


@given(st.booleans(), st.integers(1, 3), st.integers(1, 9), st.integers(0, 999))
def test_without_lookahead_the_choice_is_greedy(ctc, window, slots, seed):
    head, states, scores, tokens, embeddings = random_head(ctc, window, slots, seed)
    head.config.neighbour_lookahead = 0
    labels, _ = head.choose(states, scores, tokens, torch.ones(1, slots).bool(), embeddings, False)
    assert labels.tolist() == choose_in_a_loop(head, states, scores, tokens, embeddings).tolist()


@given(st.integers(1, 5), st.integers(0, 2), st.integers(0, 999))
def test_without_ctc_a_short_sentence_gets_its_best_path_whatever_pads_it(length, padding, seed):
    head, states, scores, tokens, embeddings = random_head(False, 1, length + padding, seed)
    nodes = head._nodes(states, tokens, embeddings)[0]

    def affinity(slot, before):
        if slot == 0:
            return torch.zeros(3)
        repeats = tokens[0, slot] == tokens[0, slot - 1, before]
        context = head.as_context(nodes[slot - 1, before])
        return head.as_candidate(nodes[slot]) @ context + repeats * head.as_repeat(nodes[slot])[:, 0]

    def steps(path, weight):
        for slot, choice in enumerate(path):
            yield (weight * affinity(slot, path[slot - 1]) + scores[0, slot]).log_softmax(0)[choice]

    best = max(
        itertools.product(range(3), repeat=length),
        key=lambda path: sum(steps(path, CONTEXT_WEIGHT)) + scores[0, range(length), path].sum(),
    )
    mask = (torch.arange(length + padding) < length)[None]
    labels, log_probs = head.choose(states, scores, tokens, mask, embeddings, True)
    assert labels[0, :length].tolist() == tokens[0, range(length), best].tolist()
    torch.testing.assert_close(log_probs[0, :length], torch.stack(list(steps(best, 1))))


def test_a_token_counts_as_written_once_it_is_two_slots_back_and_a_run_counts_once():
    labels = torch.tensor([[1, 1, BLANK, 1, 2, BLANK, 1, 3, 3]])
    counts = times_written(torch.tensor([1, 2, BLANK]).expand(1, 9, 3), labels, BLANK)
    assert counts[0].T.tolist() == [[0, 0, 1, 1, 1, 2, 2, 2, 2], [0, 0, 0, 0, 0, 0, 1, 1, 1], [0] * 9]


@pytest.mark.parametrize(("weight", "expected"), [(0.5, [1, 2, 3, 1]), (2, [1, 2, 3, BLANK])])
def test_coverage_drops_the_second_of_a_doubled_word(weight, expected):
    """Today is fine today: the last slot prefers the word by 1, and the head has learnt that a copy costs 1."""
    head, states, _, _, embeddings = random_head(True, 2, 4, 0, coverage=weight)
    for parameter in head.parameters():
        parameter.zero_()
    head.coverage.bias -= 1
    tokens, scores = (
        torch.tensor([[[token, BLANK] for token in (1, 2, 3, 1)]]),
        torch.tensor([0.0, -1]).expand(1, 4, 2),
    )
    assert head.choose(states, scores, tokens, None, embeddings, False)[0].tolist() == [expected]


def test_a_label_that_is_no_candidate_teaches_the_head_nothing():
    head, states, scores, tokens, embeddings = random_head(True, 2, 2, 0)
    for label in range(BLANK + 1):
        loss = head.loss(
            states, scores, tokens, torch.tensor([[0, label]]), torch.ones(1, 2).bool(), embeddings
        )
        assert (loss > 0) == (label in tokens[0, 1])


def test_context_is_the_last_token_until_the_window_runs_out():
    labels = torch.tensor([[1, 2, BLANK, BLANK, BLANK, 3, 4]])
    assert context_slots(labels, BLANK, window=2).tolist() == [[0, 0, 1, 1, 3, 3, 5]]


def test_follow_gives_each_slots_state_on_the_path():
    # From the first slot to state 1, then to state 0, then to state 1. Indices count two states a slot.
    next_states = torch.tensor([[[1, 1], [1, 0], [1, 0], [0, 0]]])
    assert follow(next_states, max_slots=20)[0, 1:].tolist() == [2 + 1, 4 + 0, 6 + 1]
