"""A stored model is whole wherever it is copied, and refused where it was damaged."""

import json
import os
import shutil

import pytest
import toy
from transformers import AutoModel, AutoTokenizer

from modeling_synnat import DEFAULT_MODEL, SynNATModel, Translator
from modeling_synnat.checkpoint import cache
from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.data.tokenizer import train_tokenizer
from modeling_synnat.model.auto import load_weights
from modeling_synnat.model.rules import COMPANIONS, FORMAT_VERSION
from modeling_synnat.runtime.export import export
from modeling_synnat.runtime.shortlist import get_shortlist


def edited(original, folder, **settings):
    copy = shutil.copytree(original, folder / "copy")
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(config | settings))
    return copy


def test_saving_an_older_checkpoint_takes_its_files_into_the_weights(tmp_path):
    original = StudentCheckpoint(DEFAULT_MODEL)
    AutoModel.from_pretrained(DEFAULT_MODEL).save_with_tokenizer(tmp_path)
    copy = StudentCheckpoint(tmp_path)
    assert (original.config["format_version"], copy.config["format_version"]) == (1, FORMAT_VERSION)
    for name in COMPANIONS:
        assert (
            copy.companion(name) == (original.folder / name).read_bytes() and not (tmp_path / name).exists()
        )
    assert get_shortlist(load_weights(copy)).table.shape == (8000, 24)


def test_an_older_shortlist_is_not_taken_in_once_the_weights_beside_it_have_changed(tmp_path):
    copy = shutil.copytree(DEFAULT_MODEL, tmp_path / "copy")
    with (copy / "model.safetensors").open("r+b") as weights:
        weights.seek(-2, os.SEEK_END)
        weights.write(b"\1\1")
    assert get_shortlist(load_weights(copy)) is None
    assert not StudentCheckpoint(copy).own_graph.exists()


def test_a_model_built_from_a_trained_ones_config_has_no_companions(trained, tmp_path):
    fresh = SynNATModel(load_weights(trained("folded")).config)
    fresh.save_with_tokenizer(tmp_path, AutoTokenizer.from_pretrained(trained("folded")))
    assert StudentCheckpoint(trained("folded")).companion("spellings.json")
    assert StudentCheckpoint(tmp_path).companion("spellings.json") is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"encoder_layers": 4}, "do not fit the model's settings, at network.encoder.4"),
        ({"encoder_layers": 6}, "do not fit the model's settings, at network.encoder.5"),
        ({"decoder_ffn_dim": 512}, "do not fit"),
        ({"max_segment_tokens": "33"}, "max_segment_tokens is '33', but must be an integer"),
        ({"format_version": 99}, "upgrade synnat"),
        ({"model_type": "bart"}, "no SynNAT checkpoint"),
    ],
)
def test_an_edited_config_is_refused(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        Translator(edited(DEFAULT_MODEL, tmp_path, **settings), engine="onnx")


def test_an_override_excuses_only_the_weights_that_it_concerns(trained):
    assert load_weights(trained("glat_ctc"), neighbour_head=True).network.neighbour_head
    with pytest.raises(ValueError, match="do not fit"):
        load_weights(trained("glat_ctc"), neighbour_head=True, decoder_layers=2)


def test_a_truncated_shortlist_is_named(tmp_path):
    copy = edited(DEFAULT_MODEL, tmp_path)
    os.truncate(copy / "shortlist.safetensors", 1000)
    with pytest.raises(ValueError, match=r"shortlist\.safetensors is damaged"):
        Translator(copy, engine="onnx")


def test_an_export_refuses_another_tokenizer_and_an_empty_graph(tmp_path):
    export(DEFAULT_MODEL, tmp_path / "out")
    path = tmp_path / "out" / "tokenizer.json"
    original, swapped = path.read_bytes(), json.loads(path.read_bytes())
    ids = swapped["model"]["vocab"]
    ids["▁der"], ids["▁the"] = ids["▁the"], ids["▁der"]
    for other in (json.dumps(swapped), train_tokenizer(toy.pairs(1, 0)[0], 500).backend_tokenizer.to_str()):
        path.write_text(other, encoding="utf-8")
        with pytest.raises(ValueError, match="not the tokenizer that this model was made with"):
            Translator(tmp_path / "out")
    path.write_bytes(original)
    (tmp_path / "out" / "model.onnx").write_bytes(b"")
    with pytest.raises(ValueError, match=r"model\.onnx is damaged"):
        Translator(tmp_path / "out")


def test_a_model_that_never_saw_a_marker_says_so(trained):
    checkpoint = StudentCheckpoint(trained("folded"))
    assert checkpoint.settings.markers is False and checkpoint.tokenizer.token_to_id("\ue000")


def test_the_cache_drops_litter_and_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNNAT_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_BYTES", 25)
    a, b, c = (f"{letter * 24}-1.onnx" for letter in "abc")
    for name in (f".{a}.1234.draft", "notes.txt"):
        (tmp_path / name).write_bytes(b"x" * 100)
    for age, name in enumerate((a, b)):
        os.utime(cache.cached(name, lambda path: path.write_bytes(b"x" * 10)), (age, age))
    cache.cached(a, pytest.fail)
    cache.cached(c, lambda path: path.write_bytes(b"x" * 10))
    assert {path.name for path in tmp_path.iterdir()} - {".synnat.lock"} == {a, c, "notes.txt"}


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SYNNAT_CACHE", str(tmp_path / "file" / "cache"))
    assert cache.cached("d" * 24, lambda path: path.write_text("graph")).read_text() == "graph"
