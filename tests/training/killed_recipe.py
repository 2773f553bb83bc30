"""Runs `synnat ARGS`, and sends itself SIGKILL just before the Nth file is opened or renamed to match a pattern.

Usage: killed_recipe.py PATTERN N ARGS...
"""

import os
import signal
import sys
from fnmatch import fnmatch

from modeling_synnat.cli.main import main

pattern, remaining = sys.argv[1], int(sys.argv[2])


def watch(event, arguments):
    global remaining
    if event in ("open", "os.rename") and fnmatch(str(arguments[event == "os.rename"]), pattern):
        remaining -= 1
        if not remaining:
            os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(watch)
main(sys.argv[3:])
