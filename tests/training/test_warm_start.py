import json

import pytest
import sentencepiece
import torch
import toy
from transformers import AutoModel, MarianConfig, MarianMTModel, MarianTokenizer

from modeling_synnat import Translator
from modeling_synnat.checkpoint.stored import Checkpoint
from modeling_synnat.data.tokenizer import load_tokenizer, train_tokenizer
from modeling_synnat.evaluation.scores import bleu
from modeling_synnat.training.arguments import split_options
from modeling_synnat.training.models import build_model, model_settings
from modeling_synnat.training.run import train


@pytest.fixture(scope="module")
def opus_mt(toy_data, tmp_path_factory):
    """A checkpoint in Opus-MT's layout: a SentencePiece model a language, and one vocabulary with <pad> last."""
    folder, pieces = tmp_path_factory.mktemp("opus"), ["</s>", "<unk>"]
    for side, language in (("source", "de"), ("target", "en")):
        with (folder / f"{side}.spm").open("wb") as stream:
            limits = {"vocab_size": 70, "hard_vocab_limit": False, "minloglevel": 2}
            sentencepiece.SentencePieceTrainer.train(
                input=toy_data / f"train.{language}", model_writer=stream, **limits
            )
        model = sentencepiece.SentencePieceProcessor(model_file=str(folder / f"{side}.spm"))
        pieces += [model.id_to_piece(index) for index in range(3, len(model))]
    vocabulary = {piece: index for index, piece in enumerate(dict.fromkeys([*pieces, "<pad>"]))}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    MarianTokenizer(
        *(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    ).save_pretrained(folder)
    ids = {
        "vocab_size": len(vocabulary),
        "pad_token_id": vocabulary["<pad>"],
        "decoder_start_token_id": vocabulary["<pad>"],
    }
    config = MarianConfig(**toy.SHAPE, **ids, activation_function="swish", scale_embedding=True, init_std=0.1)
    MarianMTModel(config).save_pretrained(folder)
    return folder


def test_the_student_starts_as_the_teachers_encoder(opus_mt, toy_data, held_out, tmp_path):
    task, _ = split_options(
        toy.training_options(toy_data, init_from_teacher=str(opus_mt), output_dir=str(tmp_path))
    )
    tokenizer = load_tokenizer(opus_mt)
    theirs = MarianTokenizer.from_pretrained(opus_mt)(held_out[0], padding=True, return_tensors="pt")
    assert MarianTokenizer.from_pretrained(opus_mt).get_vocab().items() <= tokenizer.get_vocab().items()
    assert tokenizer.batch_decode(theirs.input_ids, skip_special_tokens=True) == held_out[0]
    assert tokenizer.decode(tokenizer("東京 <pad>").input_ids, skip_special_tokens=True) == "東京 <pad>"
    student = build_model(task, model_settings(task), tokenizer, Checkpoint(opus_mt)).eval()
    torch.testing.assert_close(
        student.network.encode(theirs.input_ids, theirs.attention_mask.bool()).states,
        MarianMTModel.from_pretrained(opus_mt).get_encoder()(**theirs).last_hidden_state,
    )


def test_a_student_of_opus_mt_learns_and_translates(opus_mt, toy_data, held_out, tmp_path):
    train(
        **toy.training_options(
            toy_data, init_from_teacher=str(opus_mt), max_steps=600, output_dir=str(tmp_path)
        )
    )
    assert bleu(Translator(tmp_path, engine="torch").translate(held_out[0]), held_out[1]) > 70


def test_another_width_than_the_teachers_is_refused(opus_mt, toy_data, tmp_path):
    with pytest.raises(ValueError, match="d_model is 64, but the teacher's encoder has 48"):
        train(
            **toy.training_options(
                toy_data, {"d_model": 64}, init_from_teacher=str(opus_mt), output_dir=str(tmp_path)
            )
        )


@pytest.mark.parametrize(
    ("config", "options", "message"),
    [
        ({"glance_ratio": 0.3}, {}, "no setting glance_ratio"),
        ({}, {"bigram_share": 0.9}, "needs a model with CTC"),
    ],
)
def test_fine_tuning_a_teacher_refuses_a_students_settings(
    trained, toy_data, tmp_path, config, options, message
):
    options |= {"model_name_or_path": str(trained("teacher")), "output_dir": str(tmp_path)}
    with pytest.raises(ValueError, match=message):
        train(**toy.training_options(toy_data, config, **options))


def test_fine_tuning_changes_a_word_and_keeps_the_rest(trained, toy_data, tmp_path):
    swapped = [(de, en.replace("dogs", "books")) for de, en in toy.pairs(200, seed=2)]
    corpus = toy.write_corpus(tmp_path / "own", swapped)
    changes = {
        "train_file": [corpus],
        "validation_file": corpus,
        "output_dir": str(tmp_path / "tuned"),
        "max_tokens": None,
        "max_steps": -1,
        "num_train_epochs": 4,
    }
    report = train(
        **toy.training_options(
            toy_data, model_name_or_path=str(trained("synnat_ctc")), store_fp16=True, **changes
        )
    )
    # All pairs would fit one batch of the usual size.
    assert report["pairs"] == 200 and report["steps"] >= 4 * 5
    assert len({path.stat().st_mode for path in (tmp_path / "tuned").glob("*.*") if path.is_file()}) == 1
    assert AutoModel.from_pretrained(tmp_path / "tuned").dtype == torch.float32
    outputs = Translator(tmp_path / "tuned", engine="torch").translate(
        ["Otto will Hunde malen.", "Anna will Äpfel kaufen."]
    )
    assert outputs == ["Otto wants to paint books.", "Anna wants to buy apples."]


def warm_started(trained, toy_data, tmp_path, config, tokenizer):
    options = toy.training_options(
        toy_data, config, warm_start=str(trained("synnat_ctc")), output_dir=str(tmp_path)
    )
    task, _ = split_options(options)
    return build_model(task, model_settings(task), tokenizer, Checkpoint(task.warm_start)).network


def test_a_new_piece_starts_from_its_old_pieces(trained, toy_data, tmp_path):
    parent, old = (
        AutoModel.from_pretrained(trained("synnat_ctc")).network,
        load_tokenizer(trained("synnat_ctc")),
    )
    new = train_tokenizer(["Hundehaus Hunde"] * 9, 500)
    child = warm_started(trained, toy_data, tmp_path, {"folded_decoder": True, "decoder_layers": 2}, new)
    for word, count in (("Hunde", 1), ("Hundehaus", len(old.tokenize("Hundehaus")))):
        expected = parent.vocabulary.weight[old(word).input_ids[:-1]].sum(0) / count**0.5
        torch.testing.assert_close(child.vocabulary.weight[new(word).input_ids[0]], expected)
    assert count > 1 and torch.equal(child.vocabulary.weight[-1], parent.vocabulary.weight[-1])
    assert torch.equal(
        child.decoder[1].feed_forward.expand.weight, parent.decoder[0].feed_forward.expand.weight
    )


def test_a_warm_start_of_the_same_shape_is_its_parent(trained, toy_data, tmp_path):
    child = warm_started(trained, toy_data, tmp_path, {}, load_tokenizer(trained("synnat_ctc")))
    parent = AutoModel.from_pretrained(trained("synnat_ctc")).network
    torch.testing.assert_close(
        dict(child.named_parameters()), dict(parent.named_parameters()), atol=0, rtol=0
    )


def test_a_warm_start_with_another_tokenizer_and_decoder_learns_sooner(trained, toy_data, tmp_path):
    options = toy.training_options(toy_data, {"folded_decoder": True}, max_steps=40, vocab_size=430)
    cold = train(**options, output_dir=str(tmp_path / "cold"))
    warm = train(**options, warm_start=str(trained("synnat_ctc")), output_dir=str(tmp_path / "warm"))
    assert load_tokenizer(tmp_path / "warm").get_vocab() != load_tokenizer(trained("synnat_ctc")).get_vocab()
    assert warm["validation_bleu"] > cold["validation_bleu"] + 20
