"""The paper's example: where "Thank you" has several right translations, independent positions mix them.

`pytest -s` prints how often each system does.
"""

import pytest
import torch

from modeling_synnat import SynNATConfig, SynNATModel

THANK, YOU, DANKE, SCHOEN, VIELEN, BESTEN, DANK = range(1, 8)
NAMES = torch.arange(8, 28)
CORPORA = {
    # A tie in both positions, which rounding errors decide.
    "two": [[DANKE, SCHOEN], [VIELEN, DANK]],
    # "Danke" is the likeliest first word (3 in 7), and "Dank" the likeliest second (4 in 7).
    "three": [[DANKE, SCHOEN]] * 3 + [[VIELEN, DANK]] * 2 + [[BESTEN, DANK]] * 2,
}
SYSTEMS = {
    "nat": {"ctc": False, "neighbour_head": False, "glance_ratio": 0.0},
    "glat": {"ctc": False, "neighbour_head": False},
    "glat_ctc": {"neighbour_head": False},
    "synnat_without_glancing": {"ctc": False, "glance_ratio": 0.0},
    "synnat": {"ctc": False},
    "synnat_ctc": {},
}


def mixing_rate(translations, variant):
    """Trains on "Thank you NAME" in every translation, and counts the names that then get none of them."""
    torch.manual_seed(0)
    sizes = {
        "d_model": 32,
        "encoder_layers": 1,
        "decoder_layers": 1,
        "encoder_ffn_dim": 32,
        "decoder_ffn_dim": 32,
    }
    heads = {"encoder_attention_heads": 1, "decoder_attention_heads": 1, "neighbour_dim": 16}
    model = SynNATModel(SynNATConfig(vocab_size=28, dropout=0.0, **sizes, **heads, **variant)).train()
    sources = torch.tensor([[THANK, YOU, name] for name in NAMES])
    labels = torch.tensor([[*words, name] for words in translations for name in NAMES])
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, 120)
    for _ in range(120):
        model(sources.repeat(len(translations), 1), labels=labels).loss.backward()
        optimizer.step()
        schedule.step()
        model.zero_grad()
    outputs = [
        [token for token in row if 0 < token <= DANK] for row in model.eval().generate(sources).tolist()
    ]
    return sum(words not in translations for words in outputs) / len(outputs)


@pytest.mark.parametrize("corpus", CORPORA)
def test_the_neighbour_head_stops_the_mixing(corpus):
    rates = {name: mixing_rate(CORPORA[corpus], variant) for name, variant in SYSTEMS.items()}
    print(corpus, rates)
    assert rates["nat"] >= 0.2
    # Without CTC, glancing alone suffices on so small a task. Only the first of these shows the head's part.
    assert rates["synnat_without_glancing"] == rates["synnat"] == rates["synnat_ctc"] == 0
