"""Dispatches to a subcommand, and turns bad input into one line and a non-zero exit."""

import argparse
import logging
import os
import signal
import sys
import threading
from importlib import import_module

from modeling_synnat import __version__

COMMANDS = {
    "translate": "translate a file or standard input",
    "recipe": "go from a teacher and text to a fast student, resumably",
    "train": "train or fine-tune one model",
    "distill": "write a teacher's translations as a corpus",
    "evaluate": "score translations or a model",
    "bench": "time students beside their teachers",
    "compare": "train and score NAT, GLAT, NPD and CTC, with and without SynNAT",
    "export": "write a folder that translates without torch",
    "publish": "upload a checkpoint and its card to the Hub",
}


def main(argv: list[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="synnat",
        description="Translation of a whole sentence in one parallel pass.",
        epilog="commands:\n" + "\n".join(f"  {name:<10} {job}" for name, job in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="see `synnat COMMAND --help`")
    command = parser.parse_args(argv[:1]).command

    logger = logging.getLogger("modeling_synnat")
    if not logger.handlers:
        logger.addHandler(logging.StreamHandler())
        logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.WARNING)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")
    interrupted = _watch_for_interrupts()
    try:
        import_module(f"modeling_synnat.cli.{command}").main(argv[1:])
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Exception, KeyboardInterrupt) as error:
        if interrupted or isinstance(error, KeyboardInterrupt):
            sys.exit(130)
        if os.environ.get("SYNNAT_TRACEBACK") or not isinstance(
            error, ValueError | OSError | ModuleNotFoundError
        ):
            raise
        sys.exit(f"synnat {command}: {' '.join(_explain(error).split())}")


def _watch_for_interrupts() -> list[int]:
    """A list that is empty until Ctrl-C, which libraries may wrap in errors of their own."""
    seen: list[int] = []

    def note(number: int, frame: object) -> None:
        seen.append(number)
        raise KeyboardInterrupt

    if (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) != signal.SIG_IGN
    ):
        signal.signal(signal.SIGINT, note)
    return seen


def _explain(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"{error}. This needs the full install: pip install . in the project's folder."
    return (
        f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    )
