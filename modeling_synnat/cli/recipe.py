"""Go from a teacher and text to a fast student: teacher, distillation, student, export, report.
Run the same command again to resume. Flags override the recipe file, which is optional.

examples:
  synnat recipe --teacher HUB_ID_OR_FOLDER --source-lang de --target-lang en \\
      --monolingual german.txt --validation data/valid --output runs/de-en
  synnat recipe run_scripts/recipes/multi30k.toml --data-dir data --output runs/multi30k
"""

import argparse
import os
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from modeling_synnat.cli.options import CORPUS_HELP, add_languages, add_teacher_prompt, command_parser, given

if TYPE_CHECKING:
    from modeling_synnat.training.recipe import RecipeRun


def add_recipe_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", nargs="?", help="a TOML recipe")
    parser.add_argument("--output", required=True, help="folder for all stages")
    parser.add_argument("--data-dir", default=".", help="where the recipe's corpus paths start")
    add_languages(parser, required=False)
    parser.add_argument("--teacher", dest="teacher_model", help="folder or Hub id; without it one is trained")
    add_teacher_prompt(parser)
    parser.add_argument("--train", nargs="+", help=f"parallel text: {CORPUS_HELP}")
    parser.add_argument("--monolingual", nargs="+", help="files of text in the source language")
    parser.add_argument("--validation", help="parallel text that chooses checkpoints")
    parser.add_argument("--test", help="parallel text for the report")
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="such as student.max_steps=5000",
    )
    parser.add_argument("--overwrite", action="store_true", help="redo the stages whose settings changed")


def open_run(args: argparse.Namespace) -> "RecipeRun":
    from modeling_synnat.training.recipe import RecipeRun
    from modeling_synnat.training.recipe_file import read_recipe

    values = given(
        args, "source_lang", "target_lang", "teacher_model", "train", "monolingual", "validation", "test"
    )
    prompt = given(args, "prefix", "source_code", "target_code")
    values |= {f"distillation.{name}": value for name, value in prompt.items()}
    return RecipeRun(read_recipe(args.recipe, values, args.set, args.data_dir), args.output, args.overwrite)


def main(argv: list[str]) -> None:
    parser = command_parser("recipe", __doc__)
    add_recipe_options(parser)
    run = open_run(parser.parse_args(argv))
    with redirect_stdout(sys.stderr):
        report = run.finish()

    from modeling_synnat.evaluation.benchmark import format_rows

    if os.environ.get("RANK", "0") == "0":
        print(f"On the {report['corpus']} corpus:\n\n{format_rows(report['rows'])}")
