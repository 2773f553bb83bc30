import json

import pytest
import toy

from modeling_synnat.evaluation.scores import doubled_word_rate, repeated_token_rate, score
from modeling_synnat.evaluation.significance import paired_bootstrap


def test_bleu_worked_by_hand():
    result = score(["a b c d x"], ["a b c d e"])
    assert result["bleu"] == pytest.approx(100 * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
    assert "tok:13a" in result["bleu_signature"]
    assert score(["Tu\u0308r zu"], ["Tür zu"])["chrf"] == 100


def test_repeats_are_counted_within_a_line():
    assert repeated_token_rate(["a a b", "b c"]) == 20


def test_a_word_is_doubled_only_if_the_reference_has_it_once():
    texts = ["Today it is fine today.", "very, very far", "so so", "Fine."]
    assert doubled_word_rate(texts, ["It is fine today.", "very very far", "okay", "Fine."]) == 25


def test_the_bootstrap_tells_luck_from_a_real_gain():
    references = [target for _, target in toy.pairs(100, seed=0)]

    def spoilt(lines):
        return [text.replace("to", "of") if index in lines else text for index, text in enumerate(references)]

    assert paired_bootstrap(references, spoilt(range(50)), references) < 0.01
    assert paired_bootstrap(spoilt(range(20)), spoilt(range(50, 71)), references) > 0.2
    assert paired_bootstrap(references, references, references) == 1


def test_evaluate_scores_models_and_files(synnat, trained, toy_data, tmp_path):
    for model in (trained("teacher"), trained("synnat_ctc")):
        assert (
            json.loads(
                synnat("evaluate", toy_data / "valid", "--model", model, "--engine", "torch", "--json")
            )["bleu"]
            > 95
        )
    files = ["--hypotheses", toy_data / "valid.en", "--references", toy_data / "valid.en"]
    report = json.loads(synnat("evaluate", *files, "--baseline", toy_data / "valid.de", "--json"))
    assert report["bleu"] == pytest.approx(100) and report["baseline_bleu"] < 5 and report["p_value"] < 0.01
    with pytest.raises(SystemExit, match=r"train\.en has \d+ lines, but .*valid\.en has 41"):
        synnat("evaluate", *files, "--baseline", toy_data / "train.en")


def test_bench_gives_bleu_beside_every_time(synnat, trained, toy_data):
    models = ["--model", trained("synnat_ctc"), "--teacher", trained("teacher")]
    report = json.loads(
        synnat(
            "bench", toy_data / "valid", *models, "--single-lines", 2, "--rounds", 1, "--threads", 1, "--json"
        )
    )
    engines = [row["engine"] for row in report["rows"]]
    assert engines[:2] == ["transformers, beam 4", "transformers, greedy"] and engines[-3:-1] == [
        "generate",
        "torch",
    ]
    assert report["machine"]["gpu"] or (engines[2], engines[-1]) == ("ctranslate2 int8, greedy", "onnx")
    for row in report["rows"]:
        assert row["bleu"] > 95
        assert row["speedup"] == pytest.approx(report["rows"][0]["latency_ms"] / row["latency_ms"])
