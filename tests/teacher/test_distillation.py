import json

import pytest
import torch
import toy
from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.teacher.backends import load_teacher
from modeling_synnat.teacher.distillation import distill, judge
from modeling_synnat.teacher.loading import load_autoregressive
from modeling_synnat.teacher.teacher import Output, TeacherOptions

CPU = torch.device("cpu")


@pytest.mark.parametrize(
    ("source", "output", "outcome"),
    [
        ("Hallo", Output("Hello", False), "written"),
        ("Hallo", Output("", False), "empty"),
        ("Hallo", Output("Hello and", True), "truncated"),
        ("Mr García", Output("Herr Garca", False, unspellable=True), "unspellable"),
        ("Ein Mann", Output("A man and a man and a man and a man and a", True), "looping"),
        ("Banane", Output("Bananananana", False), "looping"),
        ("nein nein nein nein", Output("no no no no", False), "written"),
        ("1000000", Output("1,000,000,000,000,000", False), "written"),
    ],
)
def test_faulty_outputs_are_told_apart(source, output, outcome):
    assert judge(source, output) == outcome


@pytest.mark.parametrize("backend", ["transformers", "ctranslate2"])
def test_source_only_text_becomes_a_corpus_in_its_own_order(trained, held_out, tmp_path, backend):
    sources, references = held_out
    (tmp_path / "text").write_text("\r\n".join(["", *sources, "Hunde " * 300]), encoding="utf-8")
    corpus = open_corpus(str(tmp_path / "text"), "de", "en", needs_targets=False)
    report = distill(
        trained("teacher"), corpus, tmp_path / "out", TeacherOptions(), backend=backend, shard_size=10
    )
    assert (report["written"], report["empty"], report["truncated"] + report["looping"]) == (
        len(sources),
        1,
        1,
    )
    rows = [
        json.loads(line)["translation"] for line in (tmp_path / "out" / "corpus.jsonl").open(encoding="utf-8")
    ]
    assert rows == [{"de": de, "en": en} for de, en in zip(sources, references, strict=True)]


@pytest.mark.parametrize("backend", ["transformers", "ctranslate2"])
def test_several_outputs_a_source_come_best_first(trained, held_out, backend):
    teacher = load_teacher(trained("teacher"), TeacherOptions(num_beams=3, outputs=2), CPU, backend)
    outputs = teacher.outputs(held_out[0][:5])
    assert [best.text for best, _ in outputs] == held_out[1][:5]
    assert all(best != second for best, second in outputs)


def test_ctranslate2_is_chosen_and_leaves_torch_its_threads(trained):
    torch.set_num_threads(2)
    try:
        assert load_teacher(trained("teacher"), TeacherOptions(), CPU).backend == "ctranslate2"
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(1)


def test_training_keeps_what_ctranslate2_assumes(trained):
    model, tokenizer = load_autoregressive(trained("teacher"))
    assert not model.get_input_embeddings().weight[tokenizer.pad_token_id].any()


def test_prefix_and_language_token_reach_the_teacher(trained, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(trained("teacher"))
    ids = {
        "pad_token_id": tokenizer.pad_token_id,
        "decoder_start_token_id": tokenizer.pad_token_id,
        "eos_token_id": 0,
    }
    T5ForConditionalGeneration(
        T5Config(vocab_size=len(tokenizer), d_model=16, d_ff=16, num_layers=1, **ids)
    ).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    teacher, seen = (
        load_teacher(tmp_path, TeacherOptions(prefix="Otto will ", target_code="▁dogs"), CPU, "transformers"),
        [],
    )
    teacher.model.encoder.embed_tokens.register_forward_hook(lambda _, inputs, __: seen.append(inputs[0][0]))
    assert teacher.translate(["Hunde"])[0].startswith("dogs")
    assert tokenizer.decode(seen[0], skip_special_tokens=True) == "Otto will Hunde"
    with pytest.raises(ValueError, match="no language token 'xx'"):
        load_teacher(tmp_path, TeacherOptions(target_code="xx"), CPU, "transformers")


def test_pickled_weights_and_students_are_refused(trained, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(FileNotFoundError, match="safetensors"):
        load_teacher(tmp_path, TeacherOptions(), CPU)
    with pytest.raises(ValueError, match="must be autoregressive"):
        load_teacher(trained("glat"), TeacherOptions(), CPU)


def test_two_processes_write_what_one_does(synnat, trained, toy_data, tmp_path):
    words = ["distill", toy_data / "valid", "--teacher", trained("teacher"), "--shard-size", 9]
    words += ["--source-lang", "de", "--target-lang", "en", "--output"]
    synnat(*words, tmp_path / "one")
    toy.launch_twice("-m", "modeling_synnat", *words, tmp_path / "two")
    one, two = ({path.name: path.read_bytes() for path in (tmp_path / n).iterdir()} for n in ("one", "two"))
    assert one == two and one["corpus.jsonl"].count(b"\n") == 41
