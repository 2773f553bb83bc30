import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import toy
from transformers import AutoConfig, AutoModel

from modeling_synnat import Translator
from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.data.mixing import mix
from modeling_synnat.runtime.shortlist import Shortlist, get_shortlist, set_shortlist
from modeling_synnat.training.recipe import RecipeRun
from modeling_synnat.training.recipe_file import read_recipe

RECIPES = Path(__file__).parents[2] / "run_scripts" / "recipes"
TOY_RECIPE = """
source_lang = "de"
target_lang = "en"
train = ["train"]
validation = "valid"

[training]
vocab_size = 500
max_tokens = 400
max_steps = 90
eval_steps = 15
save_steps = 30
learning_rate = 0.01
use_cpu = true
disable_tqdm = true

[fine_tuning]
bigram_share = 0.9
max_steps = 4
eval_steps = 2
save_steps = 2
learning_rate = 1e-4

[distillation]
shard_size = 400

[training.config]
""" + "".join(f"{name} = {value}\n" for name, value in (toy.SHAPE | {"dropout": 0.05}).items())


@pytest.fixture
def recipe(toy_data, tmp_path):
    (tmp_path / "toy.toml").write_text(TOY_RECIPE)
    return [str(tmp_path / "toy.toml"), "--data-dir", str(toy_data)]


def test_killed_in_every_stage_it_ends_like_an_unbroken_run(recipe, synnat, tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    table = synnat("recipe", *recipe, "--output", whole)
    assert "teacher" in table and "onnx" in table
    kills = [
        ("*/teacher/new-tokenizer", 1),
        (
            "*/teacher/checkpoint-60/trainer_state.json",
            1,
        ),  # Weights and optimiser are written, the rest is not.
        ("*/distilled/shards/800.jsonl", 1),
        ("*/student/checkpoint-60/config.json", 1),
        ("*/student/tokenizer_config.json", 1),  # The final weights are written.
        ("*/fine_tuned/tokenizer_config.json", 1),
        ("*/broken/export", 1),
    ]
    for pattern, count in kills:
        command = [
            sys.executable,
            Path(__file__).with_name("killed_recipe.py"),
            pattern,
            str(count),
            "recipe",
            *recipe,
        ]
        killed = subprocess.run([*command, "--output", broken], capture_output=True, text=True)
        assert killed.returncode == -signal.SIGKILL, (pattern, killed.stderr)
    synnat("recipe", *recipe, "--output", broken)
    for name in (
        "teacher/model.safetensors",
        "distilled/corpus.jsonl",
        "student/model.safetensors",
        "fine_tuned/model.safetensors",
        "export/model.onnx",
    ):
        assert (broken / name).read_bytes() == (whole / name).read_bytes(), name
    assert Translator(whole / "export").translate("Otto will Hunde malen.") == "Otto wants to paint dogs."

    written = {path: path.stat().st_mtime_ns for path in whole.rglob("*.*")}
    assert synnat("recipe", *recipe, "--output", whole) == table
    with pytest.raises(SystemExit, match=r"distilled was made with other settings \(num_beams\)"):
        synnat("recipe", *recipe, "--output", whole, "--set", "distillation.num_beams=2")
    assert {path: path.stat().st_mtime_ns for path in whole.rglob("*.*")} == written


def test_back_translation_and_source_only_text_reach_the_student(recipe, toy_data, tmp_path):
    extra = toy.write_corpus(tmp_path / "extra", toy.pairs(20, seed=5))
    values = {"monolingual": f"{extra}.de", "target_monolingual": f"{extra}.en", "keep_references": True}
    run = RecipeRun(read_recipe(recipe[0], values, ["training.eval_steps=90"], toy_data), tmp_path / "run")
    _, options = run.prepare()
    assert options["train_file"] == [str(tmp_path / "run/distilled/corpus.jsonl"), str(toy_data / "train")]
    first = json.loads((tmp_path / "run/back_translated/corpus.jsonl").read_text().splitlines()[0])[
        "translation"
    ]
    assert first["en"] == toy.pairs(1, seed=5)[0][1] and " will " in first["de"]
    report = json.loads((tmp_path / "run/distilled/stage.json").read_text())["report"]
    back_translated = json.loads((tmp_path / "run/back_translated/stage.json").read_text())["report"][
        "written"
    ]
    assert report["sources"] == len((toy_data / "train.de").read_text().splitlines()) + back_translated + 20


def test_weights_reach_the_student_and_changing_one_distils_nothing_again(trained, toy_data, tmp_path):
    toy.write_corpus(tmp_path / "a", toy.pairs(20, seed=5))
    toy.write_corpus(tmp_path / "b", toy.pairs(10, seed=6))

    def prepare(weight):
        (tmp_path / "recipe.toml").write_text(
            f'train = ["a"]\nmonolingual = ["b.de"]\nweights."b.de" = {weight}'
        )
        values = {"source_lang": "de", "target_lang": "en", "validation": str(toy_data / "valid")}
        values |= {"teacher_model": str(trained("teacher")), "keep_references": True}
        return RecipeRun(
            read_recipe(tmp_path / "recipe.toml", values, [], tmp_path), tmp_path / "run"
        ).prepare()[1]

    options = prepare(2.5)
    assert options["train_weights"] == [1, 2.5, 1]
    assert len(mix(open_corpus(options["train_file"], "de", "en"), options["train_weights"])) == 20 + 25 + 20
    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("run/*/*")}
    assert prepare(0.5) == options | {"train_weights": [1, 0.5, 1]}
    assert {path: path.stat().st_mtime_ns for path in tmp_path.glob("run/*/*")} == written


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, {"folded_decoder": True, "decoder_layers": 3}),
        ({"decoder_layers": 1}, {"folded_decoder": True, "decoder_layers": 1}),
        ({"folded_decoder": False}, {"decoder_layers": 2}),
        ({"ctc": False}, {"ctc": False, "decoder_layers": 2}),
        ({"upsample_ratio": 1.5}, {"upsample_ratio": 1.5, "decoder_layers": 2}),
    ],
)
def test_a_student_is_folded_wherever_it_can_be(config, expected):
    values = {"source_lang": "de", "target_lang": "en", "train": "a", "validation": "b"}
    assert read_recipe(None, values | {"student": {"config": config}}).student["config"] == expected


def test_fine_tuning_teaches_what_only_the_references_know(trained, tmp_path):
    pairs = [(de, en.replace("dogs", "books")) for de, en in toy.pairs(300, seed=2)]
    corpus = toy.write_corpus(tmp_path / "own", pairs)
    student = shutil.copytree(trained("synnat_ctc"), tmp_path / "student")
    model = AutoModel.from_pretrained(student)
    size = model.config.vocab_size
    set_shortlist(model, Shortlist(torch.arange(size), torch.zeros(size, 12)))
    model.save_pretrained(student)
    values = {"source_lang": "de", "target_lang": "en", "train": corpus, "validation": corpus}
    values["fine_tuning"] = {"bigram_share": 0.9, "max_steps": 40, "eval_steps": 20, "learning_rate": 0.01}
    run = RecipeRun(read_recipe(None, values, ["training.use_cpu=true", "training.max_tokens=400"]), tmp_path)
    tuned = run.fine_tune("fine_tuned", student, {})
    assert (
        Translator(tuned, engine="torch").translate("Otto will Hunde malen.") == "Otto wants to paint books."
    )
    assert get_shortlist(AutoModel.from_pretrained(tuned)).table.shape == (size, 12)
    # Whoever trains it next gets the usual objective.
    assert AutoModel.from_pretrained(tuned).bigram_share == 0 < AutoConfig.from_pretrained(tuned).glance_ratio


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("student.config.decoder_attention_heads=5", "divisor of d_model"),
        ("student.max_step=5", "Did you mean max_steps"),
        ("distillation.beams=5", "Unknown distillation option beams"),
        ("distillation.backend=ct2", "Unknown backend"),
        ("distillation.num_beams=four", "num_beams is 'four'"),
        ("test=nowhere", "No such corpus"),
        ("fine_tuning.bigram_share=2", "must be from 0 to 1"),
        ("weights.nowhere=2", "not among the recipe's training corpora"),
        ("colour=red", "no key 'colour'"),
    ],
)
def test_a_fault_in_a_late_stage_stops_the_first(recipe, synnat, tmp_path, change, message):
    with pytest.raises(SystemExit, match=message):
        synnat("recipe", *recipe, "--output", tmp_path / "run", "--set", change)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.toml")), ids=lambda path: path.stem)
def test_every_shipped_recipe_is_valid(path, trained, toy_data, tmp_path):
    corpus = f"{toy_data}/valid.de,{toy_data}/valid.en"
    local = {
        "train": corpus,
        "validation": corpus,
        "test": corpus,
        "monolingual": [],
        "target_monolingual": [],
    }
    if read_recipe(path, {}).teacher_model:
        local["teacher_model"] = str(trained("teacher"))
    run = RecipeRun(read_recipe(path, local), tmp_path)
    assert "decoder_layers=" in run.recipe.options(run.recipe.student)["config_overrides"]


def test_a_student_of_another_width_keeps_the_teachers_other_sizes(trained, toy_data, tmp_path):
    values = {"source_lang": "de", "target_lang": "en", "teacher_model": str(trained("teacher"))}
    values |= {"monolingual": str(toy_data / "valid.de"), "validation": str(toy_data / "valid")}
    _, options = RecipeRun(read_recipe(None, values, ["student.config.d_model=64"]), tmp_path).prepare()
    assert "tokenizer_name" in options and "init_from_teacher" not in options
    assert (options["config"]["d_model"], options["config"]["encoder_ffn_dim"]) == (64, 96)
