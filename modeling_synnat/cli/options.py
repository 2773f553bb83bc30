"""Options that several subcommands share."""

import argparse
from typing import Any

from modeling_synnat.runtime.engine import ENGINES

MODEL_HELP = "folder or Hub id (default: the bundled German-to-English model)"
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


def add_translator_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help=MODEL_HELP)
    parser.add_argument("--engine", choices=ENGINES, help="default: cuda with a GPU, else onnx (int8)")
    parser.add_argument("--batch-size", type=positive, help="most sentences in one pass")
    parser.add_argument("--threads", type=positive, help="CPU threads (default: all cores)")
    parser.add_argument("--glossary", metavar="FILE", help="two columns: source term, target term")
    parser.add_argument("--num-length-candidates", type=positive, metavar="M", help="lengths to rank (NPD)")
    parser.add_argument("--teacher", help="folder or Hub id of the model that ranks them")
    parser.add_argument("--teacher-prefix", help="text that the teacher needs before each source")


def translator_options(args: argparse.Namespace) -> dict[str, Any]:
    return given(
        args,
        "engine",
        "batch_size",
        "threads",
        "glossary",
        "num_length_candidates",
        "teacher",
        "teacher_prefix",
    )
