"""Trains the paper's comparison: every system on the same distilled data, for the same number of updates."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path

import torch

from modeling_synnat.checkpoint.files import PathLike, write_json
from modeling_synnat.checkpoint.stored import Checkpoint
from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.evaluation.comparison import compare_systems
from modeling_synnat.evaluation.systems import SYSTEMS, TEACHER, System
from modeling_synnat.teacher.marian import SHARED_FIELDS
from modeling_synnat.training.recipe import RecipeRun
from modeling_synnat.training.recipe_file import Table


def _options(system: System, config: Table, teacher_layers: int) -> Table:
    """What sets `system` apart from the recipe's student, whose model settings are `config`."""
    if system.autoregressive:
        shared = {name: value for name, value in config.items() if name in SHARED_FIELDS}
        return {
            "architecture": "marian",
            "config": shared | {"decoder_layers": teacher_layers} | system.config,
        }
    return {
        "config": config | {"decoder_layers": config["decoder_layers"] + system.extra_layers} | system.config
    }


def train_systems(run: RecipeRun, names: Sequence[str], seeds: int, jobs: int) -> dict[str, list[Path]]:
    """The checkpoints, one a seed, of the teacher, the named systems and those that they are made from."""
    teacher, common = run.prepare()
    student: Table = run.recipe.student | common | {"marker_rate": 0}
    config = student.pop("config")
    teacher_layers = Checkpoint(teacher).config.get("decoder_layers", 6)
    trained = {SYSTEMS[name].tunes or SYSTEMS[name].ranks or name for name in names} - {TEACHER}

    folders: dict[str, list[Path]] = {TEACHER: [teacher]}
    work = []
    for name, system in SYSTEMS.items():
        for seed in range(1, 1 + (name in trained) * (1 if system.one_seed else seeds)):
            options = student | _options(system, config, teacher_layers) | {"seed": seed}
            work.append((f"systems/{name}-{seed}", options))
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
    for name in names:
        system = SYSTEMS[name]
        if system.ranks:
            folders[name] = folders[system.ranks]
        elif system.tunes and run.recipe.fine_tuning:
            folders[name] = [
                run.fine_tune(f"systems/{name}-{seed}", folder, config | SYSTEMS[system.tunes].config)
                for seed, folder in enumerate(folders[system.tunes], 1)
            ]
    return folders


def compare(
    run: RecipeRun,
    results_file: PathLike,
    *,
    systems: Sequence[str],
    seeds: int,
    jobs: int,
    length_candidates: int,
    threads: int,
) -> Table:
    """Trains what is missing, scores and times everything, and writes `results_file`."""
    if not run.recipe.test:
        raise ValueError("The comparison needs a recipe with a test corpus.")
    folders = train_systems(run, systems, seeds, jobs)
    test = open_corpus(run.recipe.test, *run.languages)
    results = compare_systems(folders, *test.columns(), run.teacher_options, length_candidates, threads)
    for name, system in results["systems"].items():
        reports = [Checkpoint(folder).training_report for folder in folders[name]]
        if all(reports) and not SYSTEMS[name].ranks:
            system["updates"] = reports[0]["steps"]
            system["validation_bleu"] = round(
                sum(report["validation_bleu"] for report in reports) / len(reports), 2
            )
            if name == TEACHER:
                system["validation_bleu_by_step"] = reports[0]["validations"]
    settings = {name: value for name, value in asdict(run.recipe).items() if isinstance(value, dict | bool)}
    results["method"] |= {"test": Path(run.recipe.test).name, "seeds": seeds, "recipe": settings}
    write_json(results_file, results)
    return results
