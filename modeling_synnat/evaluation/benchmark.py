"""Text in, text out, in one run on one machine, with BLEU beside each time."""

import platform
import time
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from modeling_synnat.checkpoint.files import PathLike
from modeling_synnat.checkpoint.stored import StudentCheckpoint, TeacherCheckpoint
from modeling_synnat.evaluation import contenders
from modeling_synnat.evaluation.contenders import Contender, Translate
from modeling_synnat.evaluation.scores import bleu
from modeling_synnat.teacher.teacher import TeacherOptions

# A pass this long has averaged out its own noise and warm-up, and is not repeated on a CPU.
_LONG_PASS_SECONDS = 8
_LIBRARIES = ("torch", "transformers", "onnxruntime", "ctranslate2")


def line_up(
    models: Sequence[PathLike],
    teacher: PathLike | None,
    baselines: Sequence[PathLike],
    options: TeacherOptions,
    *,
    threads: int,
    engines: Sequence[str] | None = None,
    num_length_candidates: int | None = None,
    beams: int = 4,
) -> list[Contender]:
    """The teacher, further autoregressive `baselines`, and `models` on each engine and, if asked, with NPD."""
    students = {name: StudentCheckpoint(name) for name in models}
    peers = {name: TeacherCheckpoint(name).folder for name in [*filter(None, [teacher]), *baselines]}
    on_gpu = torch.cuda.is_available()
    torch.set_num_threads(threads)
    lineup: list[Contender] = []
    for name, folder in peers.items():
        label, is_teacher = "teacher" if name == teacher else Path(name).name, name == teacher
        greedy = contenders.greedy_options(options, is_teacher)
        # On a CPU, CTranslate2 is what a baseline would run on.
        searches = sorted({beams, 1}, reverse=True) if is_teacher else [1] if on_gpu else []
        lineup += contenders.under_transformers(label, folder, greedy, searches)
        if not on_gpu:
            lineup += contenders.under_ctranslate2(label, folder, greedy, threads, list(students.values()))
    for name, student in students.items():
        label, folder = Path(name).name, student.folder
        default_engines = (
            ["onnx"] if student.is_export else ["generate", "torch", "cuda" if on_gpu else "onnx"]
        )
        for engine in engines or default_engines:
            lineup.append(contenders.student(label, folder, engine, threads))
            if num_length_candidates and not student.settings.ctc and engine != "generate":
                npd = {"num_length_candidates": num_length_candidates, "teacher": teacher}
                lineup.append(
                    contenders.student(
                        f"{label}+npd", folder, engine, threads, teacher_prefix=options.prefix, **npd
                    )
                )
    return lineup


def benchmark(
    lineup: list[Contender],
    sources: list[str],
    references: list[str] | None,
    single_lines: int,
    rounds: int = 3,
) -> list[dict[str, Any]]:
    """One row a contender. Rounds are interleaved, so that all meet the same machine, and the best counts.

    Batch 1 is timed on `single_lines` lines spread over the set, batches on all of it. `speedup` is the
    first contender's time at batch 1 over each one's own.
    """
    singles = [[source] for source in sources[:: max(1, len(sources) // single_lines)][:single_lines]]
    seconds: dict[tuple[Translate, bool], float] = {}
    outputs: dict[Translate, list[str]] = {}
    passes = [(run, False) for c in lineup for run in c.single] + [
        (run, True) for c in lineup for run in c.batched
    ]
    for translate, batched in tqdm(passes * rounds, "Timing", disable=None, leave=False):
        best = seconds.get((translate, batched))
        if best and best > _LONG_PASS_SECONDS and not torch.cuda.is_available():
            continue
        started = time.perf_counter()
        results = [translate(texts) for texts in ([sources] if batched else singles)]
        seconds[translate, batched] = min(time.perf_counter() - started, best or float("inf"))
        if batched:
            outputs[translate] = results[0]

    rows: list[dict[str, Any]] = []
    for contender in lineup:
        fastest = min(contender.batched, key=lambda run: seconds[run, True])
        latency = 1000 * min(seconds[run, False] for run in contender.single) / len(singles)
        rows.append(
            {
                "model": contender.model,
                "engine": contender.engine,
                "bleu": references and bleu(outputs[fastest], references),
                "latency_ms": latency,
                "sentences_per_second": len(sources) / seconds[fastest, True],
                "speedup": rows[0]["latency_ms"] / latency if rows else 1.0,
            }
        )
    return rows


def describe_machine(threads: int) -> dict[str, Any]:
    cpu_info = Path("/proc/cpuinfo").read_text().splitlines() if Path("/proc/cpuinfo").exists() else []
    cpu = next((line.partition(":")[2].strip() for line in cpu_info if line.startswith("model name")), None)
    return {
        "cpu": cpu or platform.processor(),
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
        "threads": threads,
        "versions": {found.name: found.version for name in _LIBRARIES for found in distributions(name=name)},
    }


def format_rows(rows: list[dict[str, Any]]) -> str:
    from tabulate import tabulate

    headers = ["Model", "Engine", "BLEU", "Batch 1 (ms)", "Batched (sentences/s)", "Speed-up at batch 1"]
    cells = [
        [value.replace("|", r"\|") if isinstance(value, str) else value for value in row.values()]
        for row in rows
    ]
    return tabulate(cells, headers, "github", floatfmt=("", "", ".1f", ".2f", ".0f", ".1f"), missingval="-")
