"""What this process may compute on."""

import ctypes
import math
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path


def available_cores(root: Path = Path("/")) -> int:
    """The cores that this process may run on, or fewer if a container's CPU quota says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    top, own = root / "sys/fs/cgroup", Path()
    with suppress(OSError):
        own = Path((root / "proc/self/cgroup").read_text().rpartition("0::/")[2].strip())
    # Control groups of version 2, whose limits nest, and of version 1. Neither has a number for "no limit".
    limits = [[top / group / "cpu.max"] for group in (own, *own.parents)]
    for files in [*limits, [top / "cpu/cpu.cfs_quota_us", top / "cpu/cpu.cfs_period_us"]]:
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join(path.read_text() for path in files).split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def has_gpu() -> bool:
    """Whether there is an NVIDIA GPU that the installed torch has kernels for."""
    try:
        # Asking torch first would cost a machine without a GPU several seconds.
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    if not find_spec("torch"):
        return False
    import torch

    with suppress(RuntimeError):
        return torch.cuda.is_available() and torch.ones(1, device="cuda").add(1).item() == 2
    return False
