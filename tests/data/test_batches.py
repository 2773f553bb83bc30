import copy
import random
from itertools import product

import pytest
import toy
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

from modeling_synnat import SynNATConfig
from modeling_synnat.data.augmentation import add_markers, learn_word_pairs
from modeling_synnat.data.batching import length_batches, pair_batches
from modeling_synnat.data.packing import Unpacker, pack_corpus
from modeling_synnat.data.tokenizer import train_tokenizer
from modeling_synnat.model.ctc import slots_needed
from modeling_synnat.text.lines import clean
from modeling_synnat.text.markers import MARKERS, SPACE

PAIRS = toy.pairs(200, seed=0)
TOKENIZER = train_tokenizer([text for pair in PAIRS for text in pair], 500)


@given(st.lists(st.integers(1, 30)), st.integers(1, 60), st.none() | st.integers(1, 5), st.booleans())
def test_batches_hold_each_sentence_once_within_the_budget(lengths, max_tokens, max_size, equal):
    batches = length_batches(lengths, max_tokens, max_size, equal=equal)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[index] for index in batch]
        assert len(batch) == 1 or max(sizes) * len(batch) <= min(max_tokens, max(sizes) * (max_size or 99))
        assert not equal or len(set(sizes)) == 1


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30))), st.integers(1, 90))
def test_batches_hold_each_pair_once_within_the_budget_of_both_sides(lengths, max_tokens):
    batches = pair_batches(lengths, max_tokens)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(b) == 1 or len(b) * max(max(lengths[i]) for i in b) <= max_tokens for b in batches)


def test_batches_are_filled():
    assert pair_batches([(2, 4), (4, 2), (2, 3), (4, 4)], max_tokens=8) == [[2, 0], [1, 3]]
    assert length_batches([2, 5, 2, 3, 3], max_tokens=9) == [[0, 2, 3], [4], [1]]


@given(
    st.lists(st.text() | st.sampled_from(["</s>", "<pad>", "<unk>", "<0x41>", "東京", "👍🏽"])).map(" ".join)
)
def test_no_text_becomes_a_special_token(text):
    text = clean(text.replace(SPACE, ""))
    ids = TOKENIZER(text).input_ids
    assert not set(ids[:-1]) & set(TOKENIZER.all_special_ids)
    assert TOKENIZER.decode(ids, skip_special_tokens=True) == text


def test_an_added_token_brings_no_space_with_it():
    tokenizer = copy.deepcopy(TOKENIZER)
    tokenizer.add_tokens(["ACME"])
    assert tokenizer.decode(tokenizer("Otto (ACME) will.").input_ids[:-1]) == "Otto (ACME) will."


def test_markers_are_single_tokens_and_pad_is_last():
    assert TOKENIZER.tokenize(f"{MARKERS[0]}{MARKERS[7]}") == [SPACE + MARKERS[0], MARKERS[7]]
    assert TOKENIZER.pad_token_id == len(TOKENIZER) - 1


def pack(pairs):
    dataset = Dataset.from_dict({"source": [s for s, _ in pairs], "target": [t for _, t in pairs]})
    limits = {"max_tokens": 100, "max_lengths": (40, 40), "marker_rate": 0}
    return pack_corpus(dataset, TOKENIZER.backend_tokenizer, student=SynNATConfig(), **limits)


def test_packing_keeps_every_usable_pair_and_counts_the_rest():
    packed = pack([("", "dogs"), ("Hunde " * 50, "dogs"), ("Hunde", "dogs " * 3), *PAIRS])
    assert packed.skipped == {"empty": 1, "too_long": 1, "unalignable": 1}
    found = []
    for row in packed.batches:
        batch = Unpacker(TOKENIZER.pad_token_id)([row])
        assert max(batch["input_ids"].numel(), batch["labels"].numel()) <= 100
        sides = (
            TOKENIZER.batch_decode(batch[n].clamp(min=0), skip_special_tokens=True)
            for n in ("input_ids", "labels")
        )
        found += zip(*sides, strict=True)
    assert sorted(found) == sorted(PAIRS)


def test_packing_and_the_loss_agree_on_which_pairs_fit():
    targets = [" ".join(words) for size in (2, 3, 4) for words in product(["dogs", "red"], repeat=size)]
    labels = TOKENIZER(targets, padding=True, return_tensors="pt")
    slots = SynNATConfig().slots_for(len(TOKENIZER("Hunde").input_ids))
    too_long = (slots_needed(labels.input_ids, labels.attention_mask.bool()) > slots).sum()
    assert 0 < too_long == pack([("Hunde", target) for target in targets]).skipped["unalignable"]


def test_a_corpus_of_unalignable_pairs_is_refused():
    with pytest.raises(ValueError, match="1 unalignable"):
        pack([("Hunde", "red dogs " * 15)])


@given(st.sampled_from(PAIRS), st.integers(0, 999))
def test_augmentation_puts_each_marker_once_on_both_sides(pair, seed):
    marked = add_markers(*pair, toy.THINGS | toy.VERBS, random.Random(seed))
    source, target = ([character for character in text if character in MARKERS] for text in marked)
    assert source and sorted(source) == sorted(target) == sorted(set(source))


def test_word_pairs_come_from_co_occurrence():
    sources, targets = (
        ["die Katze", "die Maus", "die Katze jagt die Maus"],
        ["a cat", "a mouse", "cat hunts mouse"],
    )
    learnt = learn_word_pairs(sources * 3, targets * 3)
    assert (learnt["Katze"], learnt["Maus"], learnt["jagt"]) == ("cat", "mouse", "hunts")
