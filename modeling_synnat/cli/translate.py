"""Translate a file or standard input to standard output: one line out for each line in.

example:
  echo "Wo ist der Bahnhof?" | synnat translate
"""

import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import BinaryIO

from modeling_synnat.cli.options import add_translator_options, command_parser, translator_options
from modeling_synnat.runtime.translator import Translator
from modeling_synnat.text.lines import read_waiting_lines


def main(argv: list[str]) -> None:
    parser = command_parser("translate", __doc__)
    parser.add_argument("file", nargs="?", default="-", help="UTF-8 text (default: standard input)")
    add_translator_options(parser)
    args = parser.parse_args(argv)
    piped = args.file == "-"
    with nullcontext(sys.stdin.buffer) if piped else open(args.file, "rb") as stream:
        translator = Translator(args.model, **translator_options(args))
        batches = read_waiting_lines(stream, "standard input" if piped else args.file)
        if sys.stderr.isatty() and not sys.stdout.isatty() and not stream.isatty():
            batches = _with_progress(batches, stream)
        for lines in batches:
            sys.stdout.buffer.write("".join(f"{line}\n" for line in translator.translate(lines)).encode())
            sys.stdout.buffer.flush()


def _with_progress(batches: Iterator[list[str]], stream: BinaryIO) -> Iterator[list[str]]:
    from tqdm import tqdm

    size = os.fstat(stream.fileno()).st_size or None
    with tqdm(total=size, unit="B", unit_scale=True, delay=2, leave=False) as bar:
        for lines in batches:
            yield lines
            bar.update(sum(len(line.encode()) + 1 for line in lines))
