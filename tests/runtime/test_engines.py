import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel

from modeling_synnat import Translator
from modeling_synnat.model.auto import load_weights
from modeling_synnat.model.network import Vocabulary
from modeling_synnat.runtime.shortlist import (
    SearchedVocabulary,
    Shortlist,
    get_shortlist,
    learn_shortlist,
    set_shortlist,
)
from modeling_synnat.runtime.torch_engine import BucketedEngine, TorchEngine, bucket


@pytest.fixture(scope="module")
def scrambled(held_out):
    """Word salad of many lengths. The models are unsure of it, so any difference in arithmetic shows."""
    rng, words = random.Random(0), " ".join(held_out[0]).replace(".", "").split()
    return [" ".join(rng.choices(words, k=rng.randint(1, 12))) for _ in range(60)]


@pytest.mark.parametrize(
    ("name", "candidates"), [("synnat_ctc", 1), ("folded", 1), ("glat_ctc", 1), ("glat", 1), ("synnat", 3)]
)
def test_exported_equals_eager(trained, scrambled, name, candidates):
    eager, exported = (
        Translator(trained(name), engine=e, num_length_candidates=candidates) for e in ("torch", "onnx-fp32")
    )
    assert exported.translate(scrambled) == eager.translate(scrambled)


@pytest.mark.parametrize("name", ["synnat_ctc", "folded"])
def test_int8_keeps_the_translations_whatever_the_batch(trained, held_out, scrambled, name):
    translator = Translator(trained(name), engine="onnx", threads=2)
    assert translator.translate(held_out[0]) == Translator(trained(name), engine="torch").translate(
        held_out[0]
    )
    alone = list(map(translator.translate, scrambled))
    assert translator.translate(scrambled) == alone
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(translator.translate, scrambled)) == alone
        assert list(threads.map(translator.translate, [scrambled] * 4)) == [alone] * 4


@pytest.mark.parametrize(
    ("name", "candidates"), [("synnat_ctc", 1), ("folded", 1), ("glat", 1), ("synnat", 3)]
)
def test_buckets_and_padding_change_nothing(trained, name, candidates):
    network, rng = load_weights(trained(name)).network, random.Random(0)
    sources = [[*rng.choices(range(2, 100), k=rng.randint(0, 20)), 0] for _ in range(45)]
    padding = network.config.pad_token_id

    def decoded(kind):
        batches = kind(network, candidates, 7).run(sources)
        return {
            i: [c[c != padding].tolist() for c in rows[n]]
            for batch, rows, _ in batches
            for n, i in enumerate(batch)
        }

    assert decoded(BucketedEngine) == decoded(TorchEngine)


@given(st.integers(1, 5000), st.sampled_from([1, 8]))
def test_a_bucket_is_large_enough_and_not_much_larger(size, step):
    assert size <= bucket(size, step) <= max(1.5 * size, size + step)
    assert bucket(bucket(size, step), step) == bucket(size, step)


def test_there_are_few_buckets():
    assert sorted({bucket(length, 8) for length in range(1, 257)}) == [
        8,
        16,
        24,
        32,
        48,
        64,
        96,
        128,
        192,
        256,
    ]


def test_a_shortlist_searches_each_sentences_own_tokens_once():
    vocabulary = Vocabulary(7, 2)  # Six tokens and the blank.
    vocabulary.bias.data = torch.tensor([0.0, 1, 2, 3, 4, 5, -1])
    table = torch.tensor([[0, 0], [1, 3], [2, 3], [3, 5], [4, 4], [5, 5]])
    searched = SearchedVocabulary(vocabulary, Shortlist(torch.tensor([0]), table), vocab_size=6)
    _, ids = searched.best(torch.zeros(2, 1, 2), torch.tensor([[1, 2], [0, 3]]), count=4, normalise=False)
    assert ids[:, 0].tolist() == [[3, 2, 1, 0], [5, 3, 0, 6]]


def test_a_shortlist_is_learnt_and_is_void_once_the_weights_change(trained, tmp_path):
    shortlist = learn_shortlist([[1], [2], [1, 2]], [[0, 3], [0, 4], [0, 3, 4]], size=5, common=1, width=2)
    assert shortlist.common.tolist() == [0] and shortlist.table[1:3].tolist() == [[1, 3], [2, 4]]
    model = AutoModel.from_pretrained(trained("glat"))
    set_shortlist(model, shortlist)
    model.save_pretrained(tmp_path)
    model = AutoModel.from_pretrained(tmp_path)
    assert torch.equal(get_shortlist(model).table, shortlist.table)
    model.get_input_embeddings().bias.data += 1
    model.save_pretrained(tmp_path)
    assert get_shortlist(AutoModel.from_pretrained(tmp_path)) is None


def test_two_processes_fill_the_cache_at_once_and_it_follows_content(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNNAT_CACHE", str(tmp_path / "cache"))
    (tmp_path / "in").write_text("Otto will Hunde malen.\n")
    copy = shutil.copytree(trained("glat_ctc"), tmp_path / "copy")
    command = [
        sys.executable,
        "-m",
        "modeling_synnat",
        "translate",
        tmp_path / "in",
        "--engine",
        "onnx",
        "--model",
    ]
    processes = [
        subprocess.Popen([*command, model], stdout=subprocess.PIPE) for model in (trained("glat_ctc"), copy)
    ]
    assert [process.communicate()[0] for process in processes] == [b"Otto wants to paint dogs.\n"] * 2
    assert len(list((tmp_path / "cache").glob("*.onnx"))) == 1

    model = AutoModel.from_pretrained(copy)
    model.get_input_embeddings().bias.data[model.config.blank_id] = 1000
    model.save_pretrained(copy)
    # Now every path is all blanks, and the source comes back rather than an empty line.
    assert Translator(copy, engine="onnx").translate("Otto will Hunde malen.") == "Otto will Hunde malen."


def test_an_export_translates_where_torch_cannot_be_imported(trained, tmp_path, synnat):
    synnat("export", "--model", trained("synnat_ctc"), "--output", tmp_path / "out")
    code = "import sys; sys.modules.update(torch=None, transformers=None); import modeling_synnat.__main__"
    command = [sys.executable, "-c", code, "translate", "--model", tmp_path / "out"]
    assert (
        subprocess.run(command, input=b"Otto will Hunde malen.", capture_output=True).stdout
        == b"Otto wants to paint dogs.\n"
    )
    with pytest.raises(SystemExit, match="already exists"):
        synnat("export", "--model", trained("synnat_ctc"), "--output", tmp_path / "out")
    (tmp_path / "out" / "notes.txt").touch()
    with pytest.raises(SystemExit, match="more than an export"):
        synnat("export", "--model", trained("synnat_ctc"), "--output", tmp_path / "out", "--overwrite")
