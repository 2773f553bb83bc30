"""Transformer-base size on the CPU: each sentence length, thread count and interface, beside the peers.

    python run_scripts/benchmarks/random_checkpoints.py runs/base
    python run_scripts/benchmarks/lengths_and_threads.py runs/base

Takes about ten minutes on two cores.
"""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from tabulate import tabulate

from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.evaluation import contenders
from modeling_synnat.evaluation.benchmark import benchmark
from modeling_synnat.evaluation.contenders import Contender
from modeling_synnat.teacher.teacher import TeacherOptions

# Text: lines batched, and lines at batch 1. All of it fits a pipe's buffer.
LINES = {"short": (200, 12), "news": (72, 4), "long": (20, 2)}
OPTIONS = TeacherOptions(forced_length=True)


def through_the_command(folder: Path, threads: int) -> Contender:
    """One running `synnat translate`, written to and read from. It ends when this process does."""
    words = [
        sys.executable,
        "-m",
        "modeling_synnat",
        "translate",
        f"--model={folder}",
        f"--threads={threads}",
    ]
    process: Any = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def translate(lines: list[str]) -> list[str]:
        print(*lines, sep="\n", file=process.stdin, flush=True)
        return [process.stdout.readline() for _ in lines]

    translate(["Ready."])
    return Contender.of(folder.name, "command", translate)


def main(base: Path) -> None:
    student, shallow = base / "synnat_ctc_folded", base / "synnat_ctc_shallow"
    for threads in (2, 1):
        lineup = list(contenders.under_transformers("teacher", base / "teacher", OPTIONS, [4]))
        for name in ("teacher", "ar_shallow"):
            # The last set-up has the vocabulary map, which saves most of the output layer.
            *_, peer = contenders.under_ctranslate2(
                name, base / name, OPTIONS, threads, [StudentCheckpoint(student)]
            )
            lineup.append(peer)
        lineup += [contenders.student(student.name, student, name, threads) for name in ("generate", "onnx")]
        lineup += [
            through_the_command(student, threads),
            contenders.student(shallow.name, shallow, "onnx", threads),
        ]
        torch.set_num_threads(threads)
        table = defaultdict(list)
        for text, (batched, single) in LINES.items():
            sources = (base / f"{text}.txt").read_text(encoding="utf-8").splitlines()[:batched]
            for row in benchmark(lineup, sources, None, single):
                cell = f"{row['latency_ms']:.1f} / {row['sentences_per_second']:.1f}"
                table[row["model"], row["engine"]].append(cell)
        print(f"\n{threads} thread(s); milliseconds at batch 1 / sentences a second, batched\n")
        rows = [[*key, *cells] for key, cells in table.items()]
        print(tabulate(rows, ["Model", "Engine", *LINES], "github"), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
