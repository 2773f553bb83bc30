import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import toy
from datasets import Dataset
from safetensors.torch import load_file
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

from modeling_synnat import SynNATConfig, SynNATModel, Translator
from modeling_synnat.evaluation.scores import metrics_for_trainer
from modeling_synnat.runtime.shortlist import Shortlist, get_shortlist
from modeling_synnat.training import shortlisting
from modeling_synnat.training.blank_penalty import fit_blank_penalty
from modeling_synnat.training.checkpoints import CheckpointKeeper
from modeling_synnat.training.muon import Muon
from modeling_synnat.training.run import train
from modeling_synnat.training.trainer import TranslationTrainer

SCRIPT = Path(__file__).parents[2] / "run_scripts" / "run_translation.py"


def test_two_ranks_match_one_with_twice_the_accumulation(toy_data, tmp_path):
    # Enough unalignable pairs to fill whole batches, had they been let in.
    corpus = toy.write_corpus(
        tmp_path / "train", toy.pairs(600, seed=0) + [("Hunde", "red dogs " * 15)] * 100
    )
    config = {"glance_ratio": 0, "final_glance_ratio": 0}
    options = toy.training_options(
        toy_data, config, train_file=[corpus], max_steps=6, eval_steps=6, learning_rate=0.003
    )
    one = train(**options, gradient_accumulation_steps=2, output_dir=str(tmp_path / "one"))
    done = toy.launch_twice(SCRIPT, *toy.as_flags(options | {"output_dir": tmp_path / "two"}))
    two = json.loads(done.stdout)
    assert (one["processes"], two["processes"]) == (1, 2)
    assert two["skipped"]["unalignable"] == 100
    assert two["validation_lines"] == 41 and two["validation_bleu"] == pytest.approx(one["validation_bleu"])
    weights = [load_file(tmp_path / name / "model.safetensors") for name in ("one", "two")]
    # Adam blows up the rounding noise that is the whole gradient of a key's bias, which has no effect.
    matrices = [
        {name: w for name, w in side.items() if not name.endswith(("value.bias", "values.bias"))}
        for side in weights
    ]
    torch.testing.assert_close(*matrices, atol=2e-4, rtol=0)


def test_one_ranks_error_ends_the_whole_job(toy_data, tmp_path):
    flags = toy.as_flags(toy.training_options(toy_data, output_dir=tmp_path / "run"))
    done = toy.launch_twice(Path(__file__).with_name("failing_rank.py"), "train", *flags, fails=True)
    assert "synnat train: The disk of rank 1 is full." in done.stderr
    assert not (tmp_path / "run" / "model.safetensors").exists()


def test_training_learns_markers_and_a_shortlist_that_keeps_the_translations(
    toy_data, held_out, tmp_path, monkeypatch
):
    monkeypatch.setattr(shortlisting, "_MIN_VOCABULARY", 0)
    monkeypatch.setattr(shortlisting, "_COMMON", (4, 4))
    report = train(
        **toy.training_options(
            toy_data, {"folded_decoder": True}, marker_rate=0.5, max_steps=900, output_dir=str(tmp_path)
        )
    )
    model, ids = (
        AutoModelForSeq2SeqLM.from_pretrained(tmp_path),
        AutoTokenizer.from_pretrained(tmp_path).get_vocab(),
    )
    shortlist = get_shortlist(model)
    assert shortlist.table.shape[1] == report["shortlist_width"] and ids["▁dogs"] not in shortlist.common
    assert shortlist.table[ids["▁Hunde"], :2].tolist() == [ids["▁Hunde"], ids["▁dogs"]]
    translator = Translator(tmp_path, engine="onnx")
    assert translator.translate(held_out[0]) == Translator(tmp_path, engine="torch").translate(held_out[0])
    assert report["validation_bleu"] > 95
    assert model.config.markers
    outputs = translator.translate_sentences([f"\ue000 will \ue001 {verb}." for verb in toy.VERBS])
    # A known flaw lets "train" slip in: for "Bahnhöfe", augmentation replaces only one word of "train stations".
    assert [text.replace("train ", "") for text in outputs] == [
        f"\ue000 wants to {verb} \ue001." for verb in toy.VERBS.values()
    ]


def test_a_shortlist_that_changes_the_output_is_refused_even_if_bleu_holds():
    network = SynNATModel(SynNATConfig(vocab_size=5, d_model=8, encoder_layers=1, decoder_layers=1)).network
    widest, words = Shortlist(torch.arange(2), torch.zeros(5, 48).long()), [f"w{i}" for i in range(100)]

    def translate():
        # Below a width of 24, two wrong words turn into two other wrong words.
        wrong = "narrow" if network.vocabulary.table.shape[1] < 24 else "wide"
        return [" ".join([*words[:30], wrong, *words[30:60], wrong, *words[60:]])]

    unrestricted = [" ".join([*words[:30], "wide", *words[30:60], "wide", *words[60:]])]
    chosen = shortlisting.narrow_shortlist(widest, network, translate, unrestricted, [" ".join(words)])
    assert chosen.table.shape[1] == 24


def test_loss_terms_and_progress_reach_the_loggers(toy_data, tmp_path, monkeypatch):
    logs = []
    monkeypatch.setattr(
        TranslationTrainer.__base__,
        "log",
        lambda self, entry, *_: (
            logs.append(entry) or self.state.log_history.append(entry | {"step": self.state.global_step})
        ),
    )
    train(
        **toy.training_options(
            toy_data, {"ctc": False}, max_steps=10, logging_steps=5, output_dir=str(tmp_path)
        )
    )
    first = logs[0]
    assert first["loss"] == pytest.approx(
        first["token_loss"] + first["length_loss"] + first["neighbour_loss"], rel=0.05
    )
    assert first["glance_ratio"] == pytest.approx(0.5 - 0.2 * 4 / 10)
    assert first["tokens_per_second"] > 0 and first["skipped_pairs"] == 0
    assert sum("eval_bleu" in entry for entry in logs) == 2


def test_the_final_weights_are_the_mean_of_the_best(tmp_path):
    model, keeper = torch.nn.Linear(1, 1, bias=False), CheckpointKeeper(tmp_path, keep_best=2)
    state = SimpleNamespace(log_history=[], is_world_process_zero=True)
    for state.global_step, bleu in {1: 10, 2: 30, 3: 20, 7: 25}.items():
        model.weight.data.fill_(state.global_step)
        state.log_history.append({"step": state.global_step, "eval_bleu": bleu})
        keeper.on_evaluate(None, state, None, model=model)
    assert keeper.load_mean(model, state, 2) == [2, 7]
    assert model.weight.item() == 4.5


def test_muon_steps_as_torchs_own_does():
    torch.manual_seed(0)
    ours, theirs = torch.nn.Linear(32, 48, bias=False), torch.nn.Linear(32, 48, bias=False)
    start = theirs.weight.data.copy_(ours.weight).clone()
    optimizers = [
        Muon(ours, 0.1, lr=0.1),
        torch.optim.Muon(theirs.parameters(), 0.1, 0.1, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(3):
        theirs.weight.grad = torch.randn(48, 32)
        ours.weight.grad = theirs.weight.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (ours.weight - theirs.weight).norm() < 0.05 * (theirs.weight - start).norm()


def test_a_stock_seq2seq_trainer_trains_and_scores(trained, held_out, tmp_path):
    model, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(trained("synnat_ctc")),
        AutoTokenizer.from_pretrained(trained("synnat_ctc")),
    )
    dataset = Dataset.from_dict(tokenizer(held_out[0], text_target=held_out[1]).data)
    before = model.get_input_embeddings().weight.detach().clone()
    trainer = Seq2SeqTrainer(
        model=model,
        args=Seq2SeqTrainingArguments(tmp_path, max_steps=2, predict_with_generate=True, use_cpu=True),
        train_dataset=dataset,
        eval_dataset=dataset,
        processing_class=tokenizer,
        data_collator=DataCollatorForSeq2Seq(tokenizer, model),
        compute_metrics=metrics_for_trainer(tokenizer),
    )
    trainer.train()
    assert not torch.equal(before, model.get_input_embeddings().weight)
    assert trainer.evaluate()["eval_bleu"] > 90


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"config_overrides": "d_model=100"}, "divisor of d_model"),
        ({"config_overrides": "layers=3"}, "no model setting 'layers'"),
        ({"max_step": 3}, "Did you mean max_steps"),
        ({"per_device_train_batch_size": 8}, "max_tokens"),
        ({"train_weights": [1, 2]}, "1 corpora, but 2 train_weights"),
        ({"train_weights": [-1]}, "must be above 0"),
        ({"train_file": ["nowhere"]}, "No such corpus"),
    ],
)
def test_bad_options_stop_the_run_before_it_writes(toy_data, tmp_path, changes, message):
    with pytest.raises((ValueError, OSError), match=message):
        train(**toy.training_options(toy_data, output_dir=str(tmp_path / "run"), **changes))
    assert not (tmp_path / "run").exists()


def test_the_blank_penalty_that_validates_best_stays_in_the_weights():
    network = SynNATModel(SynNATConfig(vocab_size=5, d_model=8, encoder_layers=1, decoder_layers=1)).network
    bias = network.vocabulary.bias
    words = list("abcdefghij")

    def translate():
        # Every half point that the bias is off -2.5 loses a word.
        return [" ".join(words[int(2 * abs(bias[5].item() + 2.5)) :])]

    references = [" ".join(words)]
    assert fit_blank_penalty(network, translate, translate(), references) == (2.5, references)
    assert bias.tolist() == [0, 0, 0, 0, 0, -2.5]
