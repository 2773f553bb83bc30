"""Translate a file or standard input: one line out for each line in.

example:
  echo "Wo ist der Bahnhof?" | synnat translate
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, TextIO

from modeling_synnat.checkpoint.files import replacing
from modeling_synnat.cli.options import add_translator_options, command_parser, translator_options
from modeling_synnat.runtime.translator import FORMATS, Translator
from modeling_synnat.text.lines import is_regular_file, read_waiting_lines


def main(argv: list[str]) -> None:
    parser = command_parser("translate", __doc__)
    parser.add_argument("file", nargs="?", default="-", help="UTF-8 text (default: standard input)")
    parser.add_argument(
        "--output", default="-", metavar="FILE", help="written whole or not at all (default: standard output)"
    )
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="text: sentences may be wrapped; lines: each line alone (default: text for a file, lines for a pipe)",
    )
    add_translator_options(parser)
    args = parser.parse_args(argv)
    name = "standard input" if args.file == "-" else args.file
    with _open_input(args.file) as source, _open_output(args.output, source) as sink:
        translator = Translator(args.model, **translator_options(args))
        batches = read_waiting_lines(source, name)
        if sys.stderr.isatty() and not sink.isatty() and not source.isatty():
            batches = _with_progress(batches, source)
        format = args.format or ("text" if is_regular_file(source) else "lines")
        for text in translator.translate_stream(batches, format):
            # An unbuffered write may take only a part.
            rest = memoryview(text.encode())
            while rest:
                rest = rest[sink.write(rest) :]


def _standard(stream: TextIO | None, name: str) -> BinaryIO:
    if stream is None:
        raise OSError(f"standard {name} is closed")
    return stream.buffer


def _open_input(path: str) -> AbstractContextManager[BinaryIO]:
    return nullcontext(_standard(sys.stdin, "input")) if path == "-" else open(path, "rb")


@contextmanager
def _open_output(path: str, source: BinaryIO) -> Iterator[BinaryIO]:
    """Unbuffered, so that a line is answered at once and a failed write is not repeated at exit."""
    if path == "-":
        buffered = _standard(sys.stdout, "output")
        if is_regular_file(buffered):
            _refuse_input(source, os.fstat(buffered.fileno()))
        yield getattr(buffered, "raw", buffered)
        return
    target = Path(path)
    if target.is_file():
        _refuse_input(source, target.stat())
    # A device or a named pipe must not be replaced.
    in_place = target.exists() and not target.is_file()
    with (
        nullcontext(target) if in_place else replacing(target.resolve()) as draft,
        open(draft, "wb", 0) as sink,
    ):
        if target.is_file():
            shutil.copymode(target, draft)
        yield sink


def _refuse_input(source: BinaryIO, output: os.stat_result) -> None:
    if is_regular_file(source) and os.path.samestat(os.fstat(source.fileno()), output):
        raise ValueError("the output is the input file; write to another file.")


def _with_progress(batches: Iterator[list[str]], stream: BinaryIO) -> Iterator[list[str]]:
    from tqdm import tqdm

    size = os.fstat(stream.fileno()).st_size or None
    with tqdm(total=size, unit="B", unit_scale=True, delay=2, leave=False) as bar:
        for lines in batches:
            yield lines
            bar.update(sum(len(line.encode()) + 1 for line in lines))
