"""Scores and times the systems of the paper's comparison."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from transformers import AutoTokenizer

from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.evaluation import contenders
from modeling_synnat.evaluation.benchmark import benchmark, describe_machine
from modeling_synnat.evaluation.scores import bleu, score
from modeling_synnat.evaluation.significance import RESAMPLES, paired_bootstrap
from modeling_synnat.evaluation.systems import BASELINE, SYSTEMS, TEACHER
from modeling_synnat.model.auto import SynNATModel
from modeling_synnat.teacher.backends import TransformersTeacher
from modeling_synnat.teacher.loading import load_autoregressive
from modeling_synnat.teacher.teacher import TeacherOptions

_SINGLE_LINES = 300
_METHOD = (
    "Cased sacreBLEU of eager fp32 decoding, as the mean over seeds; autoregressive rows decode greedily, and "
    "bleu_beam_4 is their beam search. bleu_without_repeats drops each subword that equals the one before. "
    f"p-values are paired bootstraps of {RESAMPLES} resamples, one for each seed. Times are text in, text out, "
    f"for the first seed on the CPU: the best of up to 3 passes, {_SINGLE_LINES} lines at batch 1. "
    "NPD times include the teacher, which runs under torch."
)


def compare_systems(
    folders: dict[str, list[Path]],
    sources: list[str],
    references: list[str],
    options: TeacherOptions,
    length_candidates: int,
    threads: int,
) -> dict[str, Any]:
    torch.set_num_threads(threads)
    teacher = folders[TEACHER][0]
    ranker, ranker_tokenizer = load_autoregressive(teacher)
    students = [
        StudentCheckpoint(seeds[0]) for name, seeds in folders.items() if not SYSTEMS[name].autoregressive
    ]
    outputs: dict[str, list[list[str]]] = {}
    outputs_without_repeats: dict[str, list[list[str]]] = {}
    systems: dict[str, dict[str, Any]] = {}
    lineup: list[contenders.Contender] = []
    for name, seeds in folders.items():
        if SYSTEMS[name].autoregressive:
            model, tokenizer = load_autoregressive(seeds[0])
            greedy = contenders.greedy_options(options, name == TEACHER)
            outputs[name] = [TransformersTeacher(model, tokenizer, greedy).translate(sources)]
            beam = TransformersTeacher(model, tokenizer, replace(greedy, num_beams=4)).translate(sources)
            outputs[f"{name}, beam 4"] = [beam]
            extra = {"bleu_beam_4": bleu(beam, references)}
            peers = contenders.under_ctranslate2(name, seeds[0], greedy, threads, students)
            lineup += list(peers) or contenders.under_transformers(name, seeds[0], greedy, [1])
        else:
            npd: dict[str, Any] = {}
            if SYSTEMS[name].ranks:
                npd = {"num_length_candidates": length_candidates, "teacher_prefix": options.prefix}
            ranking = npd and npd | {"teacher": ranker, "teacher_tokenizer": ranker_tokenizer}
            both = [_decode(folder, sources, ranking) for folder in seeds]
            outputs[name], outputs_without_repeats[name] = map(list, zip(*both, strict=True))
            extra = {
                "bleu_without_repeats": mean(
                    bleu(texts, references) for texts in outputs_without_repeats[name]
                )
            }
            lineup.append(
                contenders.student(name, seeds[0], "onnx", threads, **(npd and npd | {"teacher": teacher}))
            )
        scores = [score(texts, references) for texts in outputs[name]]
        systems[name] = {
            key: mean(s[key] for s in scores) for key in ("bleu", "chrf", "repeated_tokens", "doubled_words")
        }
        systems[name] |= {"bleu_by_seed": [s["bleu"] for s in scores], **extra}

    # Slowest first, so that a system with two set-ups keeps the faster.
    for row in sorted(
        benchmark(lineup, sources, references, _SINGLE_LINES), key=lambda row: -row["latency_ms"]
    ):
        timing = {key: row[key] for key in ("engine", "latency_ms", "sentences_per_second")}
        systems[row["model"]] |= timing | {"engine_bleu": row["bleu"]}
    pairs = [(name, other) for name in systems for other in SYSTEMS[name].against if other in outputs]
    contrasts = [_contrast(*pair, outputs, references, False) for pair in pairs]
    contrasts += [
        _contrast(name, other, outputs_without_repeats, references, True)
        for name, other in pairs
        if other in SYSTEMS and SYSTEMS[other].family == BASELINE and not SYSTEMS[other].extra_layers
    ]
    method = {"description": _METHOD, "signature": scores[0]["bleu_signature"], "lines": len(sources)}
    method |= {"length_candidates": length_candidates, "machine": describe_machine(threads)}
    return _rounded({"systems": systems, "contrasts": contrasts, "method": method})


def _decode(folder: Path, sources: list[str], ranking: dict[str, Any]) -> tuple[list[str], list[str]]:
    """A student's translations as they are, and with repeated subwords removed."""
    model, tokenizer = SynNATModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    rows = []
    for start in range(0, len(sources), 32):
        inputs = tokenizer(sources[start : start + 32], padding=True, return_tensors="pt")
        rows += model.generate(**inputs, tokenizer=tokenizer, **ranking).tolist()
    merged = [[token for token, _ in groupby(row)] for row in rows]
    return tokenizer.batch_decode(rows, skip_special_tokens=True), tokenizer.batch_decode(
        merged, skip_special_tokens=True
    )


def _contrast(
    system: str,
    baseline: str,
    outputs: dict[str, list[list[str]]],
    references: list[str],
    repeats_removed: bool,
) -> dict[str, Any]:
    # A baseline with one seed meets every seed of the system.
    pairs = [
        (ours, outputs[baseline][seed % len(outputs[baseline])]) for seed, ours in enumerate(outputs[system])
    ]
    return {
        "system": system,
        "baseline": baseline,
        "repeats_removed": repeats_removed,
        "gain": mean(bleu(ours, references) - bleu(theirs, references) for ours, theirs in pairs),
        "p_values": [paired_bootstrap(ours, theirs, references) for ours, theirs in pairs],
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return (
        list(map(_rounded, value))
        if isinstance(value, list)
        else round(value, 3)
        if isinstance(value, float)
        else value
    )
