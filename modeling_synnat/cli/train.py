"""Train or fine-tune one model. Run the same command again to resume.

example:
  synnat train --source_lang de --target_lang en --train_file data/train --validation_file data/valid \\
      --config_overrides d_model=256,decoder_layers=2 --output_dir runs/student
"""

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from accelerate import PartialState
from transformers import HfArgumentParser, Seq2SeqTrainingArguments

from modeling_synnat.hub.publishing import check_destination, publish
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
    push = options.pop("push_to_hub", False)
    repo_id = options.pop("hub_model_id", Path(options.get("output_dir", "")).name)
    token, public = options.pop("hub_token", None), options.pop("hub_private_repo", True) is False
    overwrite = options.get("overwrite_output_dir", False)
    if push:
        check_destination(repo_id, token, overwrite)
    with redirect_stdout(sys.stderr):
        report = train(**options)
    if PartialState().is_main_process:
        print(json.dumps(report, indent=2))
        if push:
            url = publish(options["output_dir"], repo_id, public=public, token=token, overwrite=overwrite)
            print(f"Published at {url}", file=sys.stderr)
