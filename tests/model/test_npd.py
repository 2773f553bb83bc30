import pytest
import torch
import toy
from transformers import AutoModel, AutoTokenizer

from modeling_synnat import Translator
from modeling_synnat.model.decoding import decode
from modeling_synnat.model.npd import teacher_scores
from modeling_synnat.teacher.loading import load_autoregressive
from modeling_synnat.training.run import train


def test_scores_are_the_mean_log_probability_with_the_end_token(trained):
    teacher, tokenizer = load_autoregressive(trained("teacher"))
    sources = ["Otto will Hunde malen.", "Anna will rote Bücher suchen."]
    candidates = ["Otto wants to paint dogs.", "Otto dogs.", "Anna.", "Anna wants to look for red books."]
    expected = [
        -teacher(**tokenizer(sources[index // 2], text_target=text, return_tensors="pt")).loss
        for index, text in enumerate(candidates)
    ]
    torch.testing.assert_close(
        teacher_scores(teacher, tokenizer, sources, candidates), torch.stack(expected).view(2, 2)
    )


@pytest.fixture(scope="module")
def unsure_student(trained, tmp_path_factory):
    """Translates well at the right length, but its best guess at the length is the same for every source."""
    folder, model = tmp_path_factory.mktemp("unsure"), AutoModel.from_pretrained(trained("glat"))
    classifier = model.network.length_predictor.classifier
    classifier.weight.data.zero_()
    classifier.bias.data = -(torch.arange(256) - 129).abs() / 100
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(trained("glat")).save_pretrained(folder)
    return folder


def accuracy(outputs, references):
    return sum(a == b for a, b in zip(outputs, references, strict=True)) / len(references)


def test_a_teacher_with_other_ids_picks_the_right_length(unsure_student, toy_data, held_out, tmp_path):
    train(**toy.training_options(toy_data, architecture="marian", vocab_size=370, output_dir=str(tmp_path)))
    teacher, teacher_tokenizer = load_autoregressive(tmp_path)
    model, tokenizer = (
        AutoModel.from_pretrained(unsure_student),
        AutoTokenizer.from_pretrained(unsure_student),
    )
    sources, references = held_out
    assert tokenizer(sources).input_ids != teacher_tokenizer(sources).input_ids
    inputs = tokenizer(sources, padding=True, return_tensors="pt")
    ranking = {"num_length_candidates": 7, "teacher": teacher}
    ranked = model.generate(**inputs, **ranking, tokenizer=tokenizer, teacher_tokenizer=teacher_tokenizer)
    texts = tokenizer.batch_decode(ranked, skip_special_tokens=True)
    assert (
        accuracy(tokenizer.batch_decode(model.generate(**inputs), skip_special_tokens=True), references) < 0.7
    )
    assert accuracy(texts, references) > 0.9
    assert (
        Translator(unsure_student, engine="torch", num_length_candidates=7, teacher=tmp_path).translate(
            sources
        )
        == texts
    )
    with pytest.raises(ValueError, match="teacher_tokenizer"):
        model.generate(**inputs, **ranking)


@pytest.mark.parametrize("name", ["glat", "synnat"])
def test_without_a_teacher_the_models_own_scores_rank(trained, held_out, name):
    model, tokenizer = AutoModel.from_pretrained(trained(name)), AutoTokenizer.from_pretrained(trained(name))
    input_ids = tokenizer(held_out[0][0], return_tensors="pt").input_ids
    tokens, scores = decode(model.network, input_ids, None, candidates=5)
    assert len({(row != tokenizer.pad_token_id).sum().item() for row in tokens[0]}) == 5
    assert scores.min() < scores.max() <= 0
    best = model.generate(input_ids, num_length_candidates=5)[0]
    assert tokenizer.decode(best, skip_special_tokens=True) == held_out[1][0]
