import random

import pytest

from modeling_synnat.checkpoint.stored import Checkpoint
from modeling_synnat.data.augmentation import add_markers
from modeling_synnat.data.word_table import learn_word_table
from modeling_synnat.runtime.lexicon import StoredLexicon, pack_lexicon
from modeling_synnat.text.markers import MARKERS


@pytest.fixture
def export(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.onnx").touch()
    return Checkpoint(tmp_path)


def test_a_learnt_table_is_stored_and_read(export):
    sources = ["Das Haus", "Das Buch", "Ein Buch", "Ein Haus geht’s"] * 5
    targets = ["The house", "The book", "A book", "A house goes"] * 5
    (export.folder / "lexicon.json").write_bytes(pack_lexicon(learn_word_table(sources, targets)))
    lexicon = StoredLexicon(export)
    best = [next(iter(lexicon.translations(word))) for word in ("das", "ein", "haus", "buch", "geht's")]
    assert best == ["the", "a", "house", "book", "goes"]
    assert lexicon.is_target_word("house") and not lexicon.is_target_word("haus")


def test_a_model_without_a_table_has_an_empty_lexicon(export):
    assert StoredLexicon(export).translations("haus") == {}


def test_a_marker_is_taught_for_a_whole_quantity():
    pair = "Im 2. Stock sind es -1,5 km.", "On the 2nd floor it is -1.5 km."
    as_hash = str.maketrans(dict.fromkeys(MARKERS, "#"))
    marked = {
        tuple(text.translate(as_hash) for text in add_markers(*pair, {}, random.Random(n))) for n in range(50)
    }
    assert ("Im # Stock sind es #.", "On the # floor it is #.") in marked
