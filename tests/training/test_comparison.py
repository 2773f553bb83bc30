import json

import toy

NAMED = {
    "teacher",
    "ar_distilled",
    "ar_shallow",
    "nat",
    "glat",
    "glat_npd",
    "glat_ctc",
    "synnat",
    "synnat_npd",
    "synnat_ctc",
}


def test_the_comparison_trains_scores_and_times_every_system(
    synnat, trained, toy_data, tmp_path, monkeypatch
):
    # Eight exports would take longer than all the rest, and the engines have tests of their own.
    monkeypatch.setattr("modeling_synnat.runtime.student.resolve_engine", lambda *_: "torch")
    corpus = toy.write_corpus(tmp_path / "few", toy.pairs(6, seed=3))
    data = ["--train", toy_data / "valid", "--validation", corpus, "--test", corpus]
    settings = [
        "--set",
        "student.max_steps=3",
        "student.eval_steps=3",
        "training.use_cpu=true",
        "fine_tuning.max_steps=3",
        "fine_tuning.eval_steps=3",
        "--seeds",
        2,
        "--threads",
        1,
    ]
    languages = ["--source-lang", "de", "--target-lang", "en"]
    tables = synnat(
        "compare", "--teacher", trained("teacher"), *languages, *data, *settings, "--output", tmp_path / "run"
    )
    results = json.loads((tmp_path / "run" / "results.json").read_text())
    systems = results["systems"]
    assert systems.keys() == NAMED | {"glat_deep", "glat_ctc_deep", "synnat_ctc_tuned", "synnat_ctc_folded"}
    assert systems["teacher"]["bleu"] == 100 > systems["glat"]["bleu"]
    assert [len(systems[name]["bleu_by_seed"]) for name in ("nat", "glat", "synnat_npd")] == [1, 2, 2]
    assert {system.get("updates", 3) for name, system in systems.items() if name != "teacher"} == {3}
    assert all(name in tables and system["latency_ms"] > 0 for name, system in systems.items())
    configs = {
        n: json.loads((tmp_path / f"run/systems/{n}-1/config.json").read_text())
        for n in ("ar_shallow", "glat_deep", "synnat", "synnat_ctc_folded")
    }
    assert [config["decoder_layers"] for config in configs.values()] == [1, 3, 2, 3]
    assert [name for name, config in configs.items() if config.get("folded_decoder")] == ["synnat_ctc_folded"]
    assert (tmp_path / "run" / "results.png").read_bytes().startswith(b"\x89PNG")
