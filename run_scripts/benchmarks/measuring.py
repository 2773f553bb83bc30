"""What a whole process costs."""

import os
import subprocess
import sys
import time
from typing import Any


def measure(*python_args: Any, cpu_time: bool = False) -> tuple[float, float]:
    """Seconds and peak resident MB of `python ARGS`, on Linux. Import nothing large before: it would count."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, python_args)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {python_args}")
    seconds = usage.ru_utime + usage.ru_stime if cpu_time else time.perf_counter() - started
    return seconds, usage.ru_maxrss * 1024 / 1e6
