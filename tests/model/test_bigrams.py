"""The bigram loss, against sums over every alignment."""

import itertools
from collections import Counter

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from modeling_synnat.model.bigrams import bigram_loss
from modeling_synnat.model.ctc import column_ids

BLANK = 3


def loss_of(log_probs, target, padding=0):
    """`log_probs` is (slots, labels). `padding` adds that many slots and target positions."""
    slots = len(log_probs) + padding
    log_probs = torch.cat([log_probs, torch.full((padding, BLANK + 1), -1.0)])[None]
    targets = torch.tensor([target + [0] * padding])
    columns = log_probs.gather(2, column_ids(targets, BLANK)[:, None].expand(-1, slots, -1))
    slot_mask, target_mask = (torch.arange(size)[None] < size - padding for size in (slots, targets.shape[1]))
    return bigram_loss(columns, slot_mask, targets, target_mask).item()


@pytest.mark.parametrize(
    ("alignment", "f1"),
    [
        ([0, 0, BLANK, 1, 2], 1),
        ([1, 2, BLANK, 0, 0], 0.5),  # The phrase "1 2" counts, though it is in the wrong place.
        ([0, 1, 1, BLANK, BLANK], 2 / 3),
        ([2, 1, 0, BLANK, BLANK], 0),
    ],
)
def test_a_certain_output_scores_its_f1(alignment, f1):
    log_probs = (40.0 * torch.eye(BLANK + 1)[alignment]).log_softmax(1)
    assert loss_of(log_probs, [0, 1, 2]) == pytest.approx(1 - f1, abs=1e-5)


@given(
    st.lists(st.integers(0, 2), max_size=3), st.permutations([0, 1, 2]), st.integers(0, 2), st.integers(0, 99)
)
def test_expected_counts_equal_those_of_all_alignments(extra, every_token, padding, seed):
    torch.manual_seed(seed)
    log_probs, target = torch.randn(4, BLANK + 1).log_softmax(1), every_token + extra
    counts, length = Counter(), 0
    for alignment in itertools.product(range(BLANK + 1), repeat=4):
        probability = log_probs[range(4), alignment].sum().exp().item()
        output = [label for label, _ in itertools.groupby(alignment) if label != BLANK]
        length += probability * len(output)
        for bigram in itertools.pairwise(output):
            counts[bigram] += probability
    matches = sum(min(counts[bigram], n) for bigram, n in Counter(itertools.pairwise(target)).items())
    expected = 1 - 2 * matches / (max(length - 1, 0) + len(target) - 1)
    assert loss_of(log_probs, target, padding) == pytest.approx(expected, abs=1e-4)
