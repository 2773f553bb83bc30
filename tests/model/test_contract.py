"""What users of Transformers expect of any sequence-to-sequence model."""

import peft
import pytest
import torch
import toy
from datasets import Dataset
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    GenerationConfig,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
    pipeline,
)

from modeling_synnat import SynNATConfig, SynNATModel, Translator

SOURCE, TARGET = "Otto will Hunde malen.", "Otto wants to paint dogs."
KINDS = [{}, {"folded_decoder": True}, {"ctc": False}]


def load(folder):
    return AutoModelForSeq2SeqLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)


def translate(model, tokenizer, text=SOURCE, **options):
    ids = model.eval().generate(**tokenizer(text, return_tensors="pt"), **options)
    return tokenizer.decode(ids[0], skip_special_tokens=True)


def tiny(**settings):
    torch.manual_seed(0)
    return SynNATModel(SynNATConfig(vocab_size=30, **toy.SHAPE | {"encoder_layers": 2} | settings))


def fine_tune(model, tokenizer, folder, word, **arguments):
    """Teaches that Hunde are `word`, with the calls of Transformers' translation example."""
    if len(tokenizer) > model.get_input_embeddings().weight.shape[0]:
        model.resize_token_embeddings(len(tokenizer))
    assert model.config.decoder_start_token_id is not None
    sources, targets = zip(
        *((de, en.replace("dogs", word)) for de, en in toy.pairs(300, seed=2)), strict=True
    )
    dataset = Dataset.from_dict(tokenizer(list(sources), text_target=list(targets)).data)
    arguments = {"max_steps": 60, "learning_rate": 0.01, "per_device_train_batch_size": 32} | arguments
    trainer = Seq2SeqTrainer(
        model=model,
        args=Seq2SeqTrainingArguments(
            folder, predict_with_generate=True, use_cpu=True, disable_tqdm=True, **arguments
        ),
        train_dataset=dataset,
        processing_class=tokenizer,
        data_collator=DataCollatorForSeq2Seq(tokenizer, model=model, label_pad_token_id=-100),
    )
    trainer.train()
    predictions = trainer.predict(dataset.select(range(20)), max_length=128, num_beams=1).predictions
    predictions[predictions < 0] = tokenizer.pad_token_id
    assert tokenizer.batch_decode(predictions, skip_special_tokens=True) == list(targets[:20])
    trainer.save_model()


@pytest.mark.parametrize(("name", "candidates"), [("glat_ctc", 1), ("glat", 3)])
def test_generate_returns_the_scores_behind_its_tokens(trained, name, candidates):
    model, tokenizer = load(trained(name))
    inputs = tokenizer([SOURCE, "Anna will winzige Bahnhöfe suchen."], padding=True, return_tensors="pt")
    inputs["num_length_candidates"] = candidates
    output = model.generate(**inputs, return_dict_in_generate=True, output_scores=True)
    assert torch.equal(output.sequences, model.generate(**inputs))
    real = output.sequences != tokenizer.pad_token_id
    assert torch.equal(torch.stack(output.scores, 1).argmax(2)[real], output.sequences[real])
    steps = model.compute_transition_scores(output.sequences, output.scores, normalize_logits=True)
    torch.testing.assert_close(output.sequences_scores, (steps * real).sum(1) / real.sum(1))


@pytest.mark.parametrize(
    "option",
    [
        {"num_return_sequences": 2},
        {"bad_words_ids": [[5]]},
        {"do_sample": True},
        {"forced_bos_token_id": 5},
        {"nun_beams": 1},
    ],
)
def test_an_option_that_cannot_be_honoured_is_rejected(option):
    for options in (option, {"generation_config": GenerationConfig(**option, num_beams=2)}):
        with pytest.raises(ValueError, match=f"does not support {next(iter(option))}"):
            tiny().generate(torch.tensor([[5, 6]]), **options)
    with pytest.raises(ValueError, match="does not support inputs_embeds"):
        tiny()(torch.tensor([[5, 6]]), inputs_embeds=torch.zeros(1, 2, 48))


def test_lengths_are_honoured_and_what_scripts_always_pass_is_accepted(trained):
    model, tokenizer = load(trained("folded"))
    assert (
        translate(model, tokenizer, max_new_tokens=2)
        == translate(model, tokenizer, max_length=2)
        == "Otto wants"
    )
    usual = {
        "num_beams": 4,
        "do_sample": False,
        "synced_gpus": False,
        "max_length": 128,
        "bad_words_ids": None,
    }
    assert translate(model, tokenizer, **usual) == TARGET
    # What `Seq2SeqTrainer` leaves behind is no request to cut at 20 tokens.
    wordy = tiny(ctc=False).eval()
    wordy.network.length_predictor.classifier.bias.data[128] = 100  # As long as the source.
    wordy.generation_config.max_length = 20
    assert wordy.generate(torch.arange(1, 30)[None]).shape[1] == 29


@pytest.mark.parametrize("kind", KINDS)
def test_hidden_states_and_attentions_are_returned(kind):
    model, ids = tiny(**kind).eval(), torch.tensor([[5, 6, 7], [8, 9, 0]])
    output = model(ids, output_hidden_states=True, output_attentions=True)
    assert (len(output.encoder_hidden_states), len(output.decoder_hidden_states)) == (3, 2)
    assert torch.equal(output.encoder_hidden_states[-1], model.network.encode(ids, ids > 0).states)
    attention, states = model.network.encoder[1].self_attention, output.encoder_hidden_states[1]
    values = attention.attention.split_heads(attention.query_key_value(states).chunk(3, 2)[2])
    mixed = (output.encoder_attentions[1] @ values).transpose(1, 2).flatten(2)
    torch.testing.assert_close(mixed, attention.mix(states, ids > 0))
    assert (output.cross_attentions is None) == model.config.folded_decoder
    assert model(ids).keys() == {"logits"} and torch.equal(model(ids, return_dict=False)[0], output.logits)
    generated = model.generate(ids, return_dict_in_generate=True, output_attentions=True)
    assert torch.equal(generated.decoder_attentions[0], output.decoder_attentions[0])


@pytest.mark.parametrize("kind", KINDS)
def test_gradient_checkpointing_recomputes_the_layers_and_changes_no_gradient(kind):
    gradients, calls = [], []
    for checkpointing in (False, True):
        model = tiny(dropout=0.2, **kind).train()
        if checkpointing:
            model.gradient_checkpointing_enable()
        model.network.encoder[0].self_attention.register_forward_hook(
            lambda *_, seen=checkpointing: calls.append(seen)
        )
        model(torch.tensor([[5, 6, 7]]), labels=torch.tensor([[3, 4]])).loss.backward()
        gradients.append([parameter.grad for parameter in model.parameters()])
    assert calls == [False, True, True]
    torch.testing.assert_close(*gradients)


def test_an_added_token_is_learnt_and_never_taken_for_the_blank(trained, tmp_path):
    model, tokenizer = load(trained("folded"))
    tokenizer.add_tokens([" 🐕"])
    with pytest.raises(ValueError, match="resize_token_embeddings"):
        translate(model, tokenizer, "Otto will 🐕 malen.")
    model.resize_token_embeddings(len(tokenizer))
    assert translate(model, tokenizer) == TARGET and model.config.blank_id == len(tokenizer)
    fine_tune(model, tokenizer, tmp_path, "🐕", gradient_checkpointing=True)
    assert translate(*load(tmp_path)) == "Otto wants to paint 🐕."


def test_lora_on_all_linear_layers_trains_saves_and_reloads(trained, tmp_path):
    model, tokenizer = load(trained("synnat_ctc"))
    model = peft.get_peft_model(model, peft.LoraConfig(task_type="SEQ_2_SEQ_LM", target_modules="all-linear"))
    fine_tune(model, tokenizer, tmp_path, "books", max_steps=120, learning_rate=0.02)
    reloaded = peft.PeftModel.from_pretrained(load(trained("synnat_ctc"))[0], tmp_path)
    assert translate(reloaded, tokenizer) == "Otto wants to paint books."
    assert Translator(reloaded, engine="torch").translate(SOURCE) == "Otto wants to paint books."
    with reloaded.disable_adapter():
        assert translate(reloaded, tokenizer) == TARGET


def test_the_pipeline_takes_a_loaded_model_and_loses_no_sentence(trained, held_out):
    model, tokenizer = load(trained("folded"))
    translator = pipeline("translation", model=model, tokenizer=tokenizer)
    source, target = (f"{' '.join(side[:7])}\n\n{side[7]}" for side in held_out)
    results = translator([source, "", SOURCE], batch_size=2)
    assert [result["translation_text"] for result in results] == [target, "", TARGET]
    assert translator(SOURCE) == [{"translation_text": TARGET}]
    with pytest.raises(ValueError, match="runs SynNAT models, not marian"):
        pipeline("translation", model=load(trained("teacher"))[0], tokenizer=tokenizer)
    # Far past the position table, and with no full stop.
    assert translator("Otto will Hunde malen " * 128)[0]["translation_text"].count("dogs") >= 16
