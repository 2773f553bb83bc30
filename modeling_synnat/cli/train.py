"""Train or fine-tune one model. Run the same command again to resume.

example:
  synnat train --source_lang de --target_lang en --train_file data/train --validation_file data/valid \\
      --config_overrides d_model=256,decoder_layers=2 --output_dir runs/student
"""

import argparse
import sys
from contextlib import redirect_stdout

from transformers import HfArgumentParser, Seq2SeqTrainingArguments

from modeling_synnat.training.arguments import TranslationArguments
from modeling_synnat.training.run import train


def main(argv: list[str]) -> None:
    parser = HfArgumentParser(
        [TranslationArguments, Seq2SeqTrainingArguments],
        prog="synnat train",
        usage="%(prog)s [OPTION ...]",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    # Only what was typed is passed on, so that our defaults replace the Trainer's.
    for action in parser._actions:
        action.default = argparse.SUPPRESS
    options = vars(parser.parse_args(argv))
    with redirect_stdout(sys.stderr):
        train(**options)
