"""Options that several subcommands share."""

import argparse
from typing import Any

CORPUS_HELP = "PREFIX (of PREFIX.LANG files), SOURCE_FILE,TARGET_FILE, FILE.jsonl or hf:ID:CONFIG:SPLIT"


def command_parser(name: str, docstring: str | None) -> argparse.ArgumentParser:
    """A parser whose description, example included, is the subcommand's docstring."""
    return argparse.ArgumentParser(
        f"synnat {name}", description=docstring, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected an integer of at least 1, got {text!r}")
    return int(text)


def add_languages(parser: argparse.ArgumentParser, required: bool) -> None:
    for side in ("source", "target"):
        parser.add_argument(f"--{side}-lang", f"--{side}_lang", required=required, metavar="CODE")


def add_teacher_prompt(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prefix", help="text before each source, such as 'translate English to German: '")
    parser.add_argument("--source-code", help="a multilingual teacher's source language, such as eng_Latn")
    parser.add_argument("--target-code", help="its target language, such as deu_Latn")


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the named options that were given, so that the others keep the library's defaults."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}
