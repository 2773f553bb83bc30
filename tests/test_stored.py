"""What users stored with an earlier release still opens. Never regenerate tests/stored: add to it."""

from pathlib import Path

import pytest
from transformers import AutoModel, AutoTokenizer

from modeling_synnat import SynNATModel, Translator
from modeling_synnat.data.corpus import open_corpus

STORED = Path(__file__).parent / "stored"
SOURCES = ["Otto will winzige Hunde malen.", "Niemand will Bahnhöfe suchen."]
TARGETS = ["Otto wants to paint very very small dogs.", "Nobody wants to look for train stations."]


@pytest.mark.parametrize("name", ["format_1/synnat", "format_1/synnat_ctc", "format_2/synnat"])
def test_a_stored_checkpoint_translates_as_it_did(name):
    model, tokenizer = AutoModel.from_pretrained(STORED / name), AutoTokenizer.from_pretrained(STORED / name)
    assert isinstance(model, SynNATModel)
    ids = model.generate(**tokenizer(SOURCES, padding=True, return_tensors="pt"))
    assert tokenizer.batch_decode(ids, skip_special_tokens=True) == TARGETS
    assert Translator(STORED / name, engine="torch").translate(SOURCES) == TARGETS


def test_a_stored_distilled_corpus_opens():
    assert open_corpus(str(STORED / "format_1" / "corpus.jsonl"), "de", "en").columns() == (SOURCES, TARGETS)
