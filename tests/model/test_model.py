import math

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer

from modeling_synnat import SynNATConfig, SynNATForConditionalGeneration, SynNATModel
from modeling_synnat.model.glancing import choose_revealed
from modeling_synnat.model.layers import Dropout, attend
from modeling_synnat.model.network import Glimpse, Source, ctc_slots, lay_out_slots, spread_source

TINY = {"vocab_size": 30, "d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "decoder_ffn_dim": 16}


def translate(folder, sources, **options):
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    ids = model.generate(**tokenizer(sources, padding=True, return_tensors="pt"), **options)
    return tokenizer.batch_decode(ids, skip_special_tokens=True)


def test_every_variant_learns_the_toy_task(trained, variant, held_out):
    sources, references = held_out
    correct = sum(a == b for a, b in zip(translate(trained(variant), sources), references, strict=True))
    assert correct >= 0.9 * len(sources)


@pytest.mark.parametrize(
    ("kind", "candidates"),
    [
        ({}, 1),
        ({"folded_decoder": True}, 1),
        ({"folded_decoder": True, "upsample_ratio": 3}, 1),
        ({"ctc": False}, 1),
        ({"ctc": False}, 3),
    ],
)
@pytest.mark.parametrize("head", [True, False])
def test_batched_equals_single(kind, candidates, head):
    torch.manual_seed(0)
    model = SynNATModel(SynNATConfig(**TINY, **kind, neighbour_head=head, init_std=0.3)).eval()
    sources = [torch.randint(1, 30, (length,)) for length in (1, 7, 3, 12, 2)]
    batch = torch.nn.utils.rnn.pad_sequence(sources, batch_first=True)
    for source, row in zip(sources, model.generate(batch, num_length_candidates=candidates), strict=True):
        alone = model.generate(source[None], num_length_candidates=candidates)[0]
        assert row[row != 0].tolist() == alone[alone != 0].tolist() != []


@pytest.mark.parametrize("ctc", [True, False])
@pytest.mark.parametrize("auto_class", [AutoModel, AutoModelForSeq2SeqLM])
def test_reloaded_equals_saved(tmp_path, ctc, auto_class):
    model = SynNATForConditionalGeneration(SynNATConfig(**TINY, ctc=ctc)).eval()
    model.save_pretrained(tmp_path / "Übersetzer")
    reloaded, source = auto_class.from_pretrained(tmp_path / "Übersetzer"), torch.tensor([[5, 6, 7, 8]])
    assert torch.equal(reloaded(source).logits, model(source).logits)
    assert torch.equal(reloaded.generate(source), model.generate(source))
    assert AutoConfig.from_pretrained(tmp_path / "Übersetzer").ctc == ctc


@pytest.mark.parametrize("ctc", [True, False])
def test_a_target_that_does_not_fit_is_reported_and_counts_as_blind_guesses(ctc):
    model = SynNATModel(SynNATConfig(**TINY, ctc=ctc)).eval()
    sources, guess = torch.tensor([[5, 6], [7, 8]]), math.log(30 + ctc)
    labels = torch.tensor([[3, 4, 5] + [-100] * 17, list(range(1, 21))])
    first = model(sources[:1], labels=labels[:1, :3])
    with pytest.warns(UserWarning, match="too long for its source's slots"):
        both, only = model(sources, labels=labels), model.train()(sources[1:], labels=labels[1:])
    assert (both.skipped_pairs, first.skipped_pairs) == (1, 0)
    torch.testing.assert_close(both.loss, (3 * first.loss + 20 * guess) / 23)

    only.loss.backward()
    assert only.loss.item() == pytest.approx(guess)
    # Every weight gets a gradient, or a process with such a batch would leave the others waiting.
    assert all(p.grad is not None and not p.grad.any() for p in model.parameters())


def test_glancing_reveals_a_share_of_the_errors_anywhere():
    reference = torch.tensor([[1, 2, 3, 4, 5, 6, 0, 0]])
    guess = torch.tensor([[1, 9, 9, 9, 9, 9, 9, 9]])  # Five real errors, so floor(2.5) are revealed.
    draw = torch.tensor([[0.2, 0.9, 0.8, 0.3, 0.7, 0.6, 0.0, 0.1]])
    assert choose_revealed(guess, reference, reference > 0, 0.5, draw).nonzero()[:, 1].tolist() == [0, 3]


def test_both_passes_share_their_dropout_and_validation_never_glances():
    model, masks = SynNATModel(SynNATConfig(**TINY, dropout=0.5)), []
    model.network.decoder[0].feed_forward.residual.dropout.register_forward_hook(
        lambda *call: masks.append(call[2] == 0)
    )
    batch = {"input_ids": torch.tensor([[5, 6, 7]]), "labels": torch.tensor([[3, 4]])}
    model.train()(**batch)
    assert len(masks) == 2 and masks[0].any() and torch.equal(*masks)
    model.eval()(**batch)
    assert len(masks) == 3


def test_a_folded_decoder_sees_revealed_slots_and_no_others():
    torch.manual_seed(0)
    network = SynNATModel(SynNATConfig(**TINY, folded_decoder=True, init_std=0.3)).eval().network
    source = network.encode(torch.tensor([[5, 6]]), None)
    slots = ctc_slots(network.config, source)

    def states(labels, revealed):
        return network.slot_states(
            source, slots, Glimpse(torch.tensor([labels]), torch.tensor([revealed]).bool())
        )

    assert torch.equal(states([1, 2, 3, 4], [0, 0, 0, 0]), network.slot_states(source, slots))
    second = states([1, 2, 3, 4], [0, 1, 0, 0])
    assert torch.equal(second, states([9, 2, 9, 9], [0, 1, 0, 0]))
    assert not torch.allclose(second, states([1, 9, 3, 4], [0, 1, 0, 0]))
    assert not torch.allclose(second, states([2, 2, 3, 4], [1, 0, 0, 0]))


def test_attention_by_plain_products_equals_the_fused_kernel():
    torch.manual_seed(0)
    query, key, value = (torch.randn(2, 2, length, 8).bfloat16() for length in (3, 5, 5))
    mask = (torch.arange(5) < torch.tensor([[5], [2]]))[:, None, None]
    fused = attend(query.float(), key.float(), value.float(), mask, 0.0)
    torch.testing.assert_close(attend(query, key, value, mask, 0.0).float(), fused, atol=0.03, rtol=0)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.2)(torch.ones(3, 33333))
    assert dropped.unique().tolist() == [0, 1.25]
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


def test_uniform_copy_uses_each_sentences_own_length():
    states = torch.tensor([[1.0, 2, 3], [4, 5, 0]])[:, :, None]
    slots = lay_out_slots(torch.tensor([6, 4]), 6)
    inputs = spread_source(Source(None, None, torch.tensor([3, 2]), states, None), slots)
    assert (inputs[:, :, 0] * slots.mask).tolist() == [[1, 1, 2, 2, 3, 3], [4, 4, 5, 5, 0, 0]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"d_model": 100}, "encoder_attention_heads is 8, but must be a divisor of d_model=100"),
        ({"decoder_layers": 0}, "decoder_layers is 0"),
        ({"upsample_ratio": 0.5}, "upsample_ratio is 0.5"),
        ({"glance_ratio": 2}, "glance_ratio is 2"),
        ({"num_length_candidates": 3}, "1 under CTC"),
        ({"folded_decoder": True, "ctc": False}, "false without CTC"),
        ({"folded_decoder": True, "upsample_ratio": 1.5}, "a whole number"),
        ({"format_version": 99}, "upgrade synnat"),
    ],
)
def test_an_impossible_config_names_the_field(settings, message):
    with pytest.raises(ValueError, match=message):
        SynNATConfig(**settings)


def test_generate_refuses_what_it_would_get_wrong():
    model = SynNATModel(SynNATConfig(**TINY, max_position_embeddings=4))
    assert len(model.generate(torch.zeros(0, 3, dtype=torch.long))) == 0
    with pytest.raises(ValueError, match="5 tokens"):
        model.generate(torch.ones(1, 5, dtype=torch.long))
    with pytest.raises(ValueError, match="on the right"):
        model.generate(torch.tensor([[0, 5], [5, 5]]))
    with pytest.raises(ValueError, match="without CTC"):
        model.generate(torch.tensor([[5]]), num_length_candidates=3)
