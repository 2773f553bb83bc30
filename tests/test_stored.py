"""What users stored with an earlier release still opens. Never regenerate tests/stored: add to it."""

from pathlib import Path

import pytest
from transformers import AutoModel, AutoTokenizer

from modeling_synnat import SynNATModel, Translator
from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.data.spellings import load_spellings
from modeling_synnat.runtime.lexicon import StoredLexicon
from modeling_synnat.runtime.shortlist import get_shortlist

STORED = Path(__file__).parent / "stored"
SOURCES = ["Otto will winzige Hunde malen.", "Niemand will Bahnhöfe suchen."]
TARGETS = ["Otto wants to paint very very small dogs.", "Nobody wants to look for train stations."]


@pytest.mark.parametrize(
    "name", ["format_1/synnat", "format_1/synnat_ctc", "format_2/synnat", "format_3/folded"]
)
def test_a_stored_checkpoint_translates_as_it_did(name):
    model, tokenizer = AutoModel.from_pretrained(STORED / name), AutoTokenizer.from_pretrained(STORED / name)
    assert isinstance(model, SynNATModel)
    ids = model.generate(**tokenizer(SOURCES, padding=True, return_tensors="pt"))
    assert tokenizer.batch_decode(ids, skip_special_tokens=True) == TARGETS
    assert Translator(STORED / name, engine="torch").translate(SOURCES) == TARGETS


@pytest.mark.parametrize("name", ["format_1/export", "format_2/export"])
def test_a_stored_export_translates_as_it_did(name):
    assert Translator(STORED / name).translate([*SOURCES, SOURCES[0].upper()]) == [
        *TARGETS,
        TARGETS[0].upper(),
    ]


def test_what_format_3_keeps_among_its_weights_opens():
    checkpoint = StudentCheckpoint(STORED / "format_3/folded")
    ids = checkpoint.tokenizer.get_vocab()
    assert ids["▁dogs"] in get_shortlist(AutoModel.from_pretrained(checkpoint.folder)).table[ids["▁Hunde"]]
    assert "Bahnhöfe" in load_spellings(checkpoint) and "dogs" in StoredLexicon(checkpoint).translations(
        "hunde"
    )


def test_a_stored_distilled_corpus_opens():
    assert open_corpus(str(STORED / "format_1" / "corpus.jsonl"), "de", "en").columns() == (SOURCES, TARGETS)
