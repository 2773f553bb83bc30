import random

from modeling_synnat.data.augmentation import add_markers
from modeling_synnat.data.word_table import learn_word_table
from modeling_synnat.runtime.lexicon import StoredLexicon, save_lexicon
from modeling_synnat.text.markers import MARKERS


def test_a_learnt_table_is_stored_and_read(tmp_path):
    sources = ["Das Haus", "Das Buch", "Ein Buch", "Ein Haus geht’s"] * 5
    targets = ["The house", "The book", "A book", "A house goes"] * 5
    save_lexicon(learn_word_table(sources, targets), tmp_path)
    lexicon = StoredLexicon(tmp_path)
    best = [next(iter(lexicon.translations(word))) for word in ("das", "ein", "haus", "buch", "geht's")]
    assert best == ["the", "a", "house", "book", "goes"]
    assert lexicon.is_target_word("house") and not lexicon.is_target_word("haus")


def test_a_model_without_a_table_has_an_empty_lexicon(tmp_path):
    assert StoredLexicon(tmp_path).translations("haus") == {}


def test_a_marker_is_taught_for_a_whole_quantity():
    pair = "Im 2. Stock sind es -1,5 km.", "On the 2nd floor it is -1.5 km."
    as_hash = str.maketrans(dict.fromkeys(MARKERS, "#"))
    marked = {
        tuple(text.translate(as_hash) for text in add_markers(*pair, {}, random.Random(n))) for n in range(50)
    }
    assert ("Im # Stock sind es #.", "On the # floor it is #.") in marked
