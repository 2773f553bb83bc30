"""The GPU engine. What a CPU can show of it runs everywhere."""

import gc
import weakref
from contextlib import contextmanager

import pytest
import torch
from transformers import AutoTokenizer

from modeling_synnat.model.auto import load_weights
from modeling_synnat.model.ctc import viterbi
from modeling_synnat.model.glancing import choose_revealed
from modeling_synnat.runtime.torch_engine import BucketedEngine, CudaGraphEngine, GraphCache, TorchEngine

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def half_precision_on_the_cpu(network, candidates, batch_size):
    return BucketedEngine(network.half(), candidates, batch_size)


@pytest.mark.parametrize("kind", [half_precision_on_the_cpu, pytest.param(CudaGraphEngine, marks=needs_gpu)])
@pytest.mark.parametrize(
    ("name", "candidates"), [("synnat_ctc", 1), ("folded", 1), ("glat_ctc", 1), ("glat", 1), ("synnat", 3)]
)
def test_half_precision_gives_eager_fp32s_text(trained, held_out, kind, name, candidates):
    tokenizer = AutoTokenizer.from_pretrained(trained(name))

    def translate(engine, sources):
        found = {
            index: tokenizer.decode(tokens[row, scores[row].argmax()], skip_special_tokens=True)
            for batch, tokens, scores in engine.run(tokenizer(sources).input_ids)
            for row, index in enumerate(batch)
        }
        return [found[index] for index in range(len(sources))]

    expected = translate(TorchEngine(load_weights(trained(name)).network, candidates, None), held_out[0])
    engine = kind(load_weights(trained(name)).network, candidates, 8)
    assert translate(engine, held_out[0]) == expected
    assert [translate(engine, [source])[0] for source in held_out[0]] == expected


@pytest.fixture
def captures(monkeypatch):
    """Stands in for CUDA graphs. Lists, for each capture, whether garbage could be collected; the first fails."""
    collecting = []

    @contextmanager
    def capture(*_, **__):
        yield
        collecting.append(gc.isenabled())
        if len(collecting) == 1:
            raise RuntimeError("capture failed")

    monkeypatch.setattr(torch.cuda, "graph", capture)
    monkeypatch.setattr(torch.cuda, "graph_pool_handle", tuple)
    monkeypatch.setattr(torch.cuda, "CUDAGraph", type("Graph", (), {"replay": lambda self: None}))
    monkeypatch.setattr(torch.Tensor, "cuda", lambda tensor: tensor.clone())
    return collecting


def test_a_failed_capture_is_tried_again_and_nothing_is_collected_during_one(captures):
    graphs = GraphCache(lambda x: (x + 1,))
    with pytest.raises(RuntimeError, match="capture failed"):
        graphs(torch.ones(1))
    assert graphs(torch.ones(1)) == graphs(torch.ones(1)) == (2,)
    assert captures == [False, False] and gc.isenabled()


def test_an_engines_graphs_go_with_it_and_not_at_some_later_collection(captures, trained, monkeypatch):
    network = load_weights(trained("folded")).network
    monkeypatch.setattr(network, "to", lambda *_: network)
    graphs = weakref.ref(CudaGraphEngine(network, 1, None).graphs)
    assert graphs() is None


@needs_gpu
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
