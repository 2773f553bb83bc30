"""The paper's comparison: every system on the same distilled data, for the same number of updates."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path

import torch

from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.data.files import PathLike, read_json, write_json
from modeling_synnat.data.stage import RECORD
from modeling_synnat.evaluation.comparison import TUNED, compare_systems
from modeling_synnat.teacher.marian import SHARED_FIELDS
from modeling_synnat.training.recipe import RecipeRun
from modeling_synnat.training.recipe_file import Table

_NO_GLANCING = {"glance_ratio": 0, "final_glance_ratio": 0}
_STUDENTS: dict[str, Table] = {
    "nat": {"ctc": False, "neighbour_head": False, **_NO_GLANCING},
    "glat": {"ctc": False, "neighbour_head": False},
    "glat_ctc": {"ctc": True, "neighbour_head": False},
    "synnat": {"ctc": False, "neighbour_head": True},
    "synnat_ctc": {"ctc": True, "neighbour_head": True},
}


def train_systems(run: RecipeRun, seeds: int, jobs: int) -> dict[str, list[Path]]:
    """Each system's checkpoints, one a seed. Plain NAT and the autoregressive rows get one seed."""
    teacher, common = run.prepare()
    student: Table = run.recipe.student | common | {"marker_rate": 0}
    config = student.pop("config")
    teacher_layers = read_json(teacher / "config.json").get("decoder_layers", 6)
    layers = config["decoder_layers"]
    marian = {name: value for name, value in config.items() if name in SHARED_FIELDS}
    systems: dict[str, Table] = {name: {"config": config | variant} for name, variant in _STUDENTS.items()}
    # The control: the baselines spend about the head's latency on another decoder layer.
    for name in ("glat", "glat_ctc"):
        systems[f"{name}_deep"] = {"config": systems[name]["config"] | {"decoder_layers": layers + 1}}
    for name, depth in {"ar_distilled": teacher_layers, "ar_shallow": 1}.items():
        systems[name] = {"architecture": "marian", "config": marian | {"decoder_layers": depth}}

    folders: dict[str, list[Path]] = {"teacher": [teacher]}
    work = []
    for name, system in systems.items():
        for seed in range(1, 1 + (seeds if "lat" in name or "synnat" in name else 1)):
            work.append((f"systems/{name}-{seed}", student | system | {"seed": seed}))
            folders.setdefault(name, []).append(run.folder / work[-1][0])
    if jobs == 1:
        for name, options in work:
            run.train(name, options)
    else:
        threads = max(1, torch.get_num_threads() // jobs)
        with ProcessPoolExecutor(
            jobs, multiprocessing.get_context("spawn"), torch.set_num_threads, (threads,)
        ) as pool:
            list(pool.map(run.train, *zip(*work, strict=True)))
    if run.recipe.fine_tuning:
        folders[TUNED] = [
            run.fine_tune(f"systems/{TUNED}-{seed}", folder, systems["synnat_ctc"]["config"])
            for seed, folder in enumerate(folders["synnat_ctc"], 1)
        ]
    return folders


def compare(
    run: RecipeRun, results_file: PathLike, *, seeds: int, jobs: int, length_candidates: int, threads: int
) -> Table:
    """Trains what is missing, scores and times everything, and writes `results_file`."""
    if not run.recipe.test:
        raise ValueError("The comparison needs a recipe with a test corpus.")
    folders = train_systems(run, seeds, jobs)
    test = open_corpus(run.recipe.test, *run.languages)
    results = compare_systems(folders, *test.columns(), run.teacher_options, length_candidates, threads)
    for name, system in results["systems"].items():
        if records := [folder / RECORD for folder in folders.get(name, []) if (folder / RECORD).exists()]:
            reports = [read_json(record)["report"] for record in records]
            system["updates"] = reports[0]["steps"]
            system["validation_bleu"] = round(
                sum(report["validation_bleu"] for report in reports) / len(reports), 2
            )
            if name == "teacher":
                system["validation_bleu_by_step"] = reports[0]["validations"]
    settings = {name: value for name, value in asdict(run.recipe).items() if isinstance(value, dict | bool)}
    results["method"] |= {"test": Path(run.recipe.test).name, "seeds": seeds, "recipe": settings}
    write_json(results_file, results)
    return results
