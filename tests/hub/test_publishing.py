"""Upload and download through the real client, against a mock on the loopback interface."""

import json
import os
import re
import subprocess
import sys
import threading

import pytest
import toy
from huggingface_hub import ModelCard
from mock_hub import TOKEN, MockHub

from modeling_synnat import SynNATConfig
from modeling_synnat.model.card import basic_card
from modeling_synnat.training.run import train

SOURCE, TARGET = "Otto will Hunde malen.", "Otto wants to paint dogs."
WITHOUT_THE_PACKAGE = "import sys; sys.modules['modeling_synnat'] = None\n"


@pytest.fixture
def hub(monkeypatch):
    with MockHub() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name, value in {
            "HF_ENDPOINT": server.url,
            "HF_TOKEN": TOKEN,
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",
        }.items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()


def publish(*words):
    """In a process of its own, because the client reads its endpoint as it is imported."""
    command = [sys.executable, "-m", "modeling_synnat", "publish", *words]
    return subprocess.run(command, capture_output=True, text=True)


def python(code, folder):
    environment = os.environ | {"HF_HOME": str(folder / "hf")}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_published_model_works_for_a_stranger_as_its_card_says(hub, trained, tmp_path):
    assert publish(trained("synnat_ctc"), "toy", "--example", SOURCE).stdout == f"{hub.url}/alice/toy\n"
    assert hub.private["alice/toy"] and "stage.json" not in hub.repos["alice/toy"]
    with_transformers, with_synnat = re.findall(
        r"```python\n(.*?)```", hub.repos["alice/toy"]["README.md"].decode(), re.S
    )
    auto_classes = f"""
from transformers import AutoModel, AutoTokenizer
tokenizer = AutoTokenizer.from_pretrained("alice/toy", trust_remote_code=True)
AutoModel.from_pretrained("alice/toy", trust_remote_code=True).save_pretrained("copy")
model = AutoModel.from_pretrained("copy", trust_remote_code=True)
print(tokenizer.decode(model.generate(**tokenizer({SOURCE!r}, return_tensors="pt"))[0], skip_special_tokens=True))
print([result["translation_text"] for result in translate([{SOURCE!r}] * 2, batch_size=2)])
"""
    assert python(WITHOUT_THE_PACKAGE + with_transformers + auto_classes, tmp_path) == [
        TARGET,
        TARGET,
        str([TARGET] * 2),
    ]
    assert python(with_synnat, tmp_path) == [TARGET]
    assert "already holds a model" in publish(trained("glat"), "alice/toy").stderr


def test_the_model_and_both_trainers_push_everything(hub, trained, toy_data, tmp_path):
    flags = toy.as_flags(toy.training_options(toy_data, max_steps=2, output_dir="ours"))
    code = f"""
from transformers import AutoModel, AutoTokenizer, Seq2SeqTrainer, Seq2SeqTrainingArguments
from modeling_synnat import SynNATModel
from modeling_synnat.cli.main import main
model = AutoModel.from_pretrained({str(trained("synnat_ctc"))!r})
model.push_to_hub("alice/model")
tokenizer = AutoTokenizer.from_pretrained(model.name_or_path)
Seq2SeqTrainer(model, Seq2SeqTrainingArguments("stock", use_cpu=True), processing_class=tokenizer).push_to_hub()
main(["train", *{flags!r}, "--push_to_hub"])
"""
    python(code, tmp_path)
    needed = {
        "model.safetensors",
        "config.json",
        "tokenizer.json",
        "README.md",
        "modeling_synnat.py",
        "translation_pipeline.py",
    }
    for name in ("model", "stock", "ours"):
        assert needed <= hub.repos[f"alice/{name}"].keys()
    # The spellings and all else that was learnt are among the weights.
    for name in ("model", "stock"):
        assert (
            hub.repos[f"alice/{name}"]["model.safetensors"]
            == (trained("synnat_ctc") / "model.safetensors").read_bytes()
        )


def test_each_way_to_fail_has_its_message(hub, trained, monkeypatch):
    def fails(repo_id, message):
        done = publish(trained("glat"), repo_id)
        assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1

    fails("bob/toy", "the token may not write there")
    fails("no spaces/toy", "Repo id must")
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    fails("alice/toy", "the token is not valid")
    with MockHub() as closed:
        monkeypatch.setenv("HF_ENDPOINT", closed.url)
    fails("alice/toy", "Cannot reach the Hub")
    monkeypatch.delenv("HF_TOKEN")
    fails("alice/toy", "No Hub token")
    assert not hub.repos


def test_a_card_holds_what_was_measured_and_keeps_text_as_text(synnat, trained, toy_data, tmp_path):
    scores = synnat("evaluate", toy_data / "valid", "--model", trained("glat"), "--engine", "torch", "--json")
    (tmp_path / "scores.json").write_text(scores)
    name = "a|b <script>{{ 1 + 1 }}\n---\nlicense: other"
    facts = ["--scores", name, tmp_path / "scores.json", "--license", "mit", "--datasets", "toy"]
    synnat("publish", trained("glat"), "alice/toy", *facts, "--card-only", tmp_path / "card.md")
    card = ModelCard.load(tmp_path / "card.md")
    assert (card.data.language, card.data.license, card.data.datasets) == (["de", "en"], "mit", ["toy"])
    assert (card.data.eval_results[0].dataset_name, card.data.eval_results[0].metric_value) == (
        name,
        round(json.loads(scores)["bleu"], 2),
    )
    assert r"| a\|b \<script\>{{ 1 + 1 }} --- license: other | 41 |" in card.text
    assert "Speed" not in card.text


def test_a_cards_languages_are_codes_that_the_hub_takes():
    card = basic_card(SynNATConfig(source_lang="pt-BR", target_lang="eng_Latn"), "alice/toy")
    assert card.data.language == ["pt", "eng"] and "pt-BR to eng\\_Latn" in card.text


def test_a_fine_tuned_models_card_keeps_its_parents_credits(synnat, toy_data, tmp_path, caplog):
    parent, child = tmp_path / "parent", tmp_path / "child"
    config = {"credits": "Sentences by <Otto>, Anna and others."}
    train(**toy.training_options(toy_data, config, max_steps=1, output_dir=str(parent)))
    turned = {"source_lang": "en", "target_lang": "de", "model_name_or_path": str(parent)}
    train(**toy.training_options(toy_data, max_steps=2, output_dir=str(child), **turned))
    assert "The model translates de to en, but the corpus is read as en to de." in caplog.text
    synnat("publish", child, "alice/toy", "--card-only", tmp_path / "card.md")
    card = (tmp_path / "card.md").read_text()
    assert "fine-tuned for 2 updates" in card and r"Sentences by \<Otto\>, Anna and others." in card
    assert str(tmp_path) not in card
