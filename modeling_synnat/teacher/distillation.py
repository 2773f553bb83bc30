"""Sequence-level distillation (Kim and Rush 2016): the teacher's translations become the targets."""

import json
import logging
import shutil
from collections import Counter
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import regex
from accelerate import PartialState
from tqdm import tqdm

from modeling_synnat.checkpoint.files import (
    PathLike,
    read_json,
    replacing,
    write_json,
)
from modeling_synnat.checkpoint.stage import Stage
from modeling_synnat.checkpoint.stored import TeacherCheckpoint
from modeling_synnat.data.corpus import Corpus
from modeling_synnat.teacher.backends import BACKENDS, load_teacher
from modeling_synnat.teacher.devices import lacks_accelerator
from modeling_synnat.teacher.teacher import Output, Teacher, TeacherOptions
from modeling_synnat.text.lines import clean

CORPUS_FILE = "corpus.jsonl"
_OUTCOMES = ("written", "empty", "looping", "truncated", "unspellable")
# A phrase of up to six words, or a piece of a word, four times in a row.
_LOOP = regex.compile(r"(?<!\S)((?:\S{1,40} ){1,6}?)\1{3}|(\p{L}{2,8}?)\2{3}")

logger = logging.getLogger(__name__)


def distill(
    teacher: PathLike,
    corpus: Corpus,
    output_dir: PathLike,
    options: TeacherOptions,
    *,
    backend: str = "auto",
    shard_size: int = 2000,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Writes `output_dir/corpus.jsonl`, and returns how many outputs were written and dropped.

    Processes share the shards between them. Run again, it translates only the missing shards.
    """
    checkpoint = TeacherCheckpoint(teacher)
    check_distill_options(backend, shard_size)
    # Processes meet only when all shards are done, which may be hours apart.
    processes = PartialState(cpu=lacks_accelerator(), timeout=timedelta(days=1))
    settings: dict[str, Any] = {
        "teacher": checkpoint.digest,
        "corpus": corpus.fingerprint,
        "backend": backend,
    }
    settings |= {"shard_size": shard_size, **asdict(options)}
    stage = Stage(output_dir, settings, processes, overwrite, [checkpoint, *corpus.paths])
    if stage.report is not None:
        return stage.report

    with processes.main_process_first():
        pairs = corpus.to_dataset()
    scratch = stage.folder / "shards"
    shards = {start: scratch / f"{start}.jsonl" for start in range(0, len(pairs), shard_size)}
    own_starts = list(shards)[processes.process_index :: processes.num_processes]
    missing = [start for start in own_starts if not shards[start].exists()]
    if missing:
        # `auto` may come out differently now than before a restart, and shards must not mix.
        chosen = scratch / "backend.json"
        translator = load_teacher(
            checkpoint, options, processes.device, read_json(chosen) if chosen.exists() else backend
        )
        write_json(chosen, translator.backend)
        for start in tqdm(
            missing, "Distilling", unit="shard", disable=None if processes.is_main_process else True
        ):
            _write_shard(translator, corpus, pairs[start : start + shard_size]["source"], shards[start])
    processes.wait_for_everyone()

    counts = [read_json(shard.with_suffix(".counts")) for shard in shards.values()]
    report = {"sources": len(pairs)} | {name: sum(c.get(name, 0) for c in counts) for name in _OUTCOMES}
    if not report["written"]:
        raise ValueError(f"The teacher gave no usable translation: {report}.")
    if processes.is_main_process:
        logger.info("Distilled: %s", report)
        with replacing(stage.folder / CORPUS_FILE) as draft, draft.open("wb") as whole:
            for shard in shards.values():
                with shard.open("rb") as part:
                    shutil.copyfileobj(part, whole)
    processes.wait_for_everyone()
    stage.finish(report, [scratch])
    processes.wait_for_everyone()
    return report


def check_distill_options(backend: str = "auto", shard_size: int = 1) -> None:
    if backend not in BACKENDS:
        raise ValueError(f"Unknown backend {backend!r}; choose from {', '.join(BACKENDS)}.")
    if not isinstance(shard_size, int) or shard_size < 1:
        raise ValueError(f"shard_size is {shard_size!r}, but must be an integer of at least 1.")


def judge(source: str, output: Output) -> str:
    """`written`, or the reason for dropping this output."""
    if not output.text:
        return "empty"
    if output.unspellable:
        return "unspellable"
    if _LOOP.search(output.text + " ") and not _LOOP.search(source + " "):
        return "looping"
    return "truncated" if output.truncated else "written"


def _write_shard(teacher: Teacher, corpus: Corpus, sources: list[str], path: Path) -> None:
    counts = Counter(empty=sources.count(""))
    sources = [source for source in sources if source]
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream:
        for source, outputs in zip(sources, teacher.outputs(sources), strict=True):
            for raw in outputs:
                output = raw._replace(text=clean(raw.text))
                outcome = judge(source, output)
                counts[outcome] += 1
                if outcome == "written":
                    row = {"translation": {corpus.source_lang: source, corpus.target_lang: output.text}}
                    stream.write(json.dumps(row, ensure_ascii=False) + "\n")
        write_json(path.with_suffix(".counts"), counts)
