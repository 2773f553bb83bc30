"""What only a GPU can show. Bucketing and padding are tested on the CPU in test_engines.py."""

import copy
import random

import pytest
import torch

from modeling_synnat import SynNATConfig, SynNATModel
from modeling_synnat.model.ctc import viterbi
from modeling_synnat.model.glancing import choose_revealed
from modeling_synnat.runtime.torch_engine import BucketedEngine, CudaGraphEngine, TorchEngine

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def decoded(engine, sources):
    found = {
        i: row[row != 0].tolist()
        for batch, rows, _ in engine.decode(sources)
        for i, row in zip(batch, rows, strict=True)
    }
    return [found[i] for i in range(len(sources))]


@pytest.mark.parametrize(("ctc", "candidates"), [(True, 1), (False, 1), (False, 3)])
@pytest.mark.parametrize("head", [True, False])
def test_graphs_agree_with_eager(ctc, candidates, head):
    torch.manual_seed(0)
    config = SynNATConfig(
        vocab_size=50, d_model=64, encoder_layers=1, decoder_layers=1, ctc=ctc, neighbour_head=head
    )
    network, rng = SynNATModel(config).eval().network, random.Random(0)
    sources = [rng.choices(range(1, 50), k=rng.randint(1, 20)) for _ in range(100)]
    expected = decoded(TorchEngine(copy.deepcopy(network), candidates, None, None), sources)
    assert len(set(map(tuple, expected))) > 50
    on_cpu = decoded(BucketedEngine(copy.deepcopy(network), candidates, None, None), sources)
    engine = CudaGraphEngine(network, candidates, None, batch_size=8)
    # Half precision flips a few of a random model's near ties.
    for found in (on_cpu, decoded(engine, sources), [decoded(engine, [source])[0] for source in sources]):
        assert sum(a == b for a, b in zip(found, expected, strict=True)) >= 80


def test_viterbi_and_glancing_never_wait_for_the_device():
    columns, targets = torch.randn(4, 10, 6).cuda(), torch.arange(20).view(4, 5).cuda()
    mask, lengths = torch.ones(4, 10, dtype=torch.bool).cuda(), torch.full((4,), 5).cuda()
    torch.cuda.set_sync_debug_mode("error")
    try:
        labels = viterbi(columns, mask, targets, lengths, blank_id=99)
        revealed = choose_revealed(labels + 1, labels, mask, 0.5, torch.rand_like(columns[:, :, 0]))
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert revealed.sum(1).tolist() == [5] * 4
    assert labels.tolist() == viterbi(columns.cpu(), mask.cpu(), targets.cpu(), lengths.cpu(), 99).tolist()
