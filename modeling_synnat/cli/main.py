"""Dispatches to a subcommand, and turns bad input into one line and a non-zero exit."""

import argparse
import logging
import os
import sys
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
    try:
        import_module(f"modeling_synnat.cli.{command}").main(argv[1:])
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(130)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        if os.environ.get("SYNNAT_TRACEBACK"):
            raise
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        sys.exit(f"synnat {command}: {' '.join(message.split())}")
