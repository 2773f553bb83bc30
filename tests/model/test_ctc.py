"""Viterbi, the loss and the collapse, against brute force over every alignment."""

from itertools import groupby, product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from modeling_synnat.data.batching import pad
from modeling_synnat.model.ctc import column_ids, negative_log_likelihood, slots_needed, surviving, viterbi
from modeling_synnat.model.softmax import picked_log_softmax

BLANK = 3


def collapse(labels):
    return [label for label, _ in groupby(labels) if label != BLANK]


def alignments(target, slots):
    return [path for path in product(range(BLANK + 1), repeat=slots) if collapse(path) == target]


def path_scores(log_probs, paths):
    return log_probs[torch.arange(len(paths[0])), torch.tensor(paths)].sum(1)


sentences = st.tuples(st.lists(st.integers(0, 2), max_size=3), st.integers(1, 5))
batches = st.lists(sentences.filter(lambda case: alignments(*case)), min_size=1, max_size=3)


def as_tensors(cases, seed):
    targets = torch.from_numpy(pad([target for target, _ in cases], 0, width=3))
    slot_counts = torch.tensor([slots for _, slots in cases])
    logits = torch.randn(len(cases), 5, BLANK + 1, generator=torch.Generator().manual_seed(seed))
    return logits.requires_grad_(), targets, torch.tensor([len(t) for t, _ in cases]), slot_counts


@given(batches, st.integers(0, 999))
def test_viterbi_finds_the_best_alignment(cases, seed):
    logits, targets, lengths, slot_counts = as_tensors(cases, seed)
    columns = logits.gather(2, column_ids(targets, BLANK)[:, None].expand(-1, 5, -1))
    found = viterbi(columns, torch.arange(5) < slot_counts[:, None], targets, lengths, BLANK)
    for row, (target, slots) in enumerate(cases):
        paths = alignments(target, slots)
        best = paths[path_scores(logits[row], paths).argmax()]
        assert found[row].tolist() == [*best] + [BLANK] * (5 - slots)


@given(batches, st.integers(0, 999))
def test_loss_and_gradient_sum_over_all_alignments(cases, seed):
    logits, targets, lengths, slot_counts = as_tensors(cases, seed)
    columns, _ = picked_log_softmax(logits, column_ids(targets, BLANK)[:, None].expand(-1, 5, -1))
    loss = negative_log_likelihood(columns, slot_counts, targets, lengths)
    log_probs = logits.log_softmax(2)
    expected = torch.stack(
        [-path_scores(log_probs[i], alignments(*c)).logsumexp(0) for i, c in enumerate(cases)]
    )
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(
        torch.autograd.grad(loss.sum(), logits), torch.autograd.grad(expected.sum(), logits)
    )


def test_picked_log_softmax_has_the_true_gradient():
    logits = torch.randn(2, 3, 5, dtype=torch.float64, requires_grad=True)
    ids = torch.tensor([4, 0, 4]).expand(2, 3, -1)
    assert torch.autograd.gradcheck(lambda x: picked_log_softmax(x, ids), logits)


@given(st.lists(st.integers(0, BLANK), min_size=1, max_size=12))
def test_collapse_merges_repeats_then_drops_blanks(labels):
    row = torch.tensor([labels])
    assert row[surviving(row, BLANK)].tolist() == collapse(labels)


def test_a_blank_keeps_a_real_repeat():
    assert surviving(torch.tensor([[1, 1, BLANK, 1, 2]]), BLANK).tolist() == [
        [True, False, False, True, True]
    ]


@pytest.mark.parametrize(("target", "slots"), [([0, 1, 2], 3), ([0, 0, 1], 4), ([2, 2, 2], 5)])
def test_slots_needed_is_the_shortest_alignment(target, slots):
    assert slots_needed(torch.tensor([target]), torch.ones(1, 3, dtype=torch.bool)).item() == slots
    assert alignments(target, slots) and not alignments(target, slots - 1)
