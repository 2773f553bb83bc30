"""`Translator` among other processes, and what it asks of the machine."""

import os
import subprocess
import sys

import pytest
import torch

from modeling_synnat.runtime import hardware

START = """
import os, sys, multiprocessing
from modeling_synnat import Translator
translator = Translator(engine={engine!r}, threads=2, glossary={{"Bahnhof": "depot"}})
texts = ["Wo ist der Bahnhof?", "Es regnet.", "Ich lese ein Buch."] * 20
expected = translator.translate(texts)
assert "depot" in expected[0]
"""
FORK = """
for uses_it in (False, True):
    if (child := os.fork()) == 0:
        sys.exit(uses_it and [translator.translate(texts[0]), *translator.translate(texts[1:])] != expected)
    assert os.waitpid(child, 0)[1] == 0
assert translator.translate(texts) == expected
"""
POOLS = """
for method in ("fork", "spawn"):
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(translator.translate, texts) == expected
from datasets import Dataset
dataset = Dataset.from_dict({"de": texts})
mapped = dataset.map(lambda rows: {"en": translator.translate(rows["de"])}, batched=True, num_proc=2)
assert list(mapped["en"]) == expected
"""


def run(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment or None, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("engine", ["onnx", "torch"])
def test_a_forked_child_translates_and_exits(engine):
    run(START.format(engine=engine) + FORK)


def test_pools_and_datasets_can_use_a_translator():
    run(START.format(engine="onnx") + POOLS)


def test_the_bundled_model_needs_no_torch_and_writes_nothing(tmp_path):
    """Not even ONNX Runtime's device id, which it would put in the home folder."""
    blocked = "import sys; sys.modules.update(torch=None, transformers=None, scipy=None, platformdirs=None)"
    run(
        blocked + START.format(engine="auto"),
        HOME=str(tmp_path),
        TMPDIR=str(tmp_path),
        PYTHONPATH=os.pathsep.join(sys.path),
    )
    assert not list(tmp_path.rglob("*"))


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000\n"}, 16),
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"jobs/cpu.max": "300000 100000\n", "jobs/mine/cpu.max": "max 100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 16),
    ],
)
def test_a_containers_quota_counts(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {
        "proc/self/cgroup": "0::/jobs/mine\n"
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert hardware.available_cores(tmp_path) == cores


def test_a_gpu_that_torch_has_no_kernels_for_does_not_count(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(hardware.ctypes, "CDLL", str)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.tensor(1))
    assert hardware.has_gpu()
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert not hardware.has_gpu()
