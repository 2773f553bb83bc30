"""The head's parallel decoding, against the left-to-right loop that it stands for."""

import torch
from hypothesis import given
from hypothesis import strategies as st

from modeling_synnat import SynNATConfig
from modeling_synnat.model.neighbours import NeighbourHead, context_slots, follow

BLANK = 6


def choose_in_a_loop(head, states, scores, tokens, embeddings):
    """Picks, slot by slot, the candidate to which the training loss gives the lowest value."""
    slots, count = tokens.shape[1:]
    order = torch.arange(count).repeat(1, slots, 1)
    for slot in range(1, slots):
        losses = []
        for candidate in range(count):
            order[0, slot] = torch.arange(count).roll(-candidate)
            counted = (torch.arange(slots) == slot)[None]
            losses.append(
                head.loss(states, scores.gather(2, order), tokens.gather(2, order), counted, embeddings)
            )
        order[0, slot] = torch.arange(count).roll(-int(torch.stack(losses).argmin()))
    return tokens.gather(2, order)[:, :, 0]


@given(st.booleans(), st.integers(1, 3), st.integers(1, 9), st.integers(0, 999))
def test_pointer_doubling_equals_greedy_choice(ctc, window, slots, seed):
    torch.manual_seed(seed)
    head = NeighbourHead(SynNATConfig(vocab_size=BLANK, d_model=8, ctc=ctc, neighbour_window=window))
    states, embeddings = torch.randn(1, slots, 8), torch.randn(BLANK + ctc, 8) * 3
    logits = torch.randn(1, slots, BLANK + ctc) + 2 * (torch.arange(BLANK + ctc) == BLANK)
    scores, tokens = logits.topk(3)
    labels, _ = head.choose(states, scores, tokens, embeddings)
    assert labels.tolist() == choose_in_a_loop(head, states, scores, tokens, embeddings).tolist()


def test_context_is_the_last_token_until_the_window_runs_out():
    labels = torch.tensor([[1, 2, BLANK, BLANK, BLANK, 3, 4]])
    assert context_slots(labels, BLANK, window=2).tolist() == [[0, 0, 1, 1, 3, 3, 5]]


def test_follow_stays_at_the_end():
    assert follow(torch.tensor([[2, 3, 3, 4]]), steps=5).tolist() == [[0, 2, 3, 4, 4, 4, 4, 4]]
