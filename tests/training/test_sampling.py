"""A vocabulary for each batch, and bfloat16: what makes training fast must not change what it learns."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import toy

from modeling_synnat import SynNATConfig, SynNATModel
from modeling_synnat.model.batch_vocabulary import BatchVocabulary
from modeling_synnat.training import arguments, sampling
from modeling_synnat.training.run import train


@pytest.fixture
def sampled_toy(monkeypatch):
    """The toy vocabulary is too small to be sampled by default."""
    monkeypatch.setattr(sampling, "MIN_VOCABULARY", 0)
    monkeypatch.setattr(sampling, "RANDOM_TOKENS", 16)


def test_sampled_updates_learn_the_true_frequencies():
    size, rng = 3000, np.random.default_rng(0)
    truth = 1 / np.arange(1, size + 1) / (1 / np.arange(1, size + 1)).sum()
    batches = [{"labels": rng.choice(size, 500, p=truth)} for _ in range(200)]
    embedding = torch.nn.Embedding(size, 1)
    config = SimpleNamespace(pad_token_id=0, vocab_size=size)
    model = SimpleNamespace(get_input_embeddings=lambda: embedding, config=config)
    sampler, bias = sampling.VocabularySampler(batches, model, True), torch.zeros(size, requires_grad=True)
    optimizer = torch.optim.Adam([bias], 0.1)
    for step, batch in enumerate(batches):
        labels = torch.from_numpy(batch["labels"])
        scored = sampler.draw(labels, 0, step, 1000)
        logits = scored.logits(torch.zeros(1), embedding.weight, bias)
        assert len(logits) < 600
        optimizer.zero_grad()
        (-logits.log_softmax(0)[scored.columns(labels)].mean()).backward()
        optimizer.step()
    # The hundred commonest tokens have 60% of the text.
    assert bias.softmax(0)[:100].sum().item() == pytest.approx(truth[:100].sum(), abs=0.06)
    assert len(sampler.draw(labels, 0, 920, 1000).ids) == size


@pytest.mark.parametrize("kind", [{}, {"folded_decoder": True}, {"ctc": False, "label_smoothing": 0}])
def test_leaving_tokens_out_equals_making_them_impossible(kind):
    torch.manual_seed(0)
    model = SynNATModel(SynNATConfig(vocab_size=30, **toy.SHAPE, **kind)).train()
    ids = torch.tensor([0, *range(3, 30, 2), *[30] * model.config.ctc])
    batch = {
        "input_ids": torch.tensor([[2, 4, 6], [8, 4, 0]]),
        "labels": torch.tensor([[9, 9, 3], [27, 5, -100]]),
    }
    torch.manual_seed(1)
    sampled = model(**batch, batch_vocabulary=BatchVocabulary(ids, torch.zeros(len(ids)))).loss
    model.network.vocabulary.bias.data.fill_(-1000)[ids] = 0
    torch.manual_seed(1)
    torch.testing.assert_close(sampled, model(**batch).loss)


@pytest.mark.parametrize("architecture", ["synnat", "marian"])
def test_the_fast_settings_learn_and_resume_to_the_same_bytes(
    sampled_toy, toy_data, tmp_path, monkeypatch, architecture
):
    config = {"dropout": 0.05} | ({"folded_decoder": True} if architecture == "synnat" else {})
    fast = {"bf16": True, "max_steps": 160, "save_strategy": "steps", "save_steps": 120}
    options = toy.training_options(toy_data, config, architecture=architecture, **fast)
    draw = sampling.VocabularySampler.draw

    def draw_until_130(self, labels, seed, step, steps):
        if step == 130:
            raise KeyboardInterrupt
        return draw(self, labels, seed, step, steps)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sampling.VocabularySampler, "draw", draw_until_130)
        train(**options, output_dir=str(tmp_path / "broken"))
    train(**options, output_dir=str(tmp_path / "broken"))
    assert train(**options, output_dir=str(tmp_path / "whole"))["validation_bleu"] > 80
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("broken", "whole")}) == 1


@pytest.mark.parametrize(
    ("fast", "given", "expected"), [(True, {}, True), (False, {}, False), (True, {"bf16": False}, False)]
)
def test_bf16_is_the_default_where_it_is_fast(monkeypatch, fast, given, expected):
    monkeypatch.setattr(arguments, "has_fast_bf16", lambda on_cpu: fast)
    options = {"train_file": ["a"], "validation_file": "b", "output_dir": "c", "use_cpu": True}
    assert arguments.split_options(options | given)[1].bf16 is expected
