"""What a line is, and its normal form: the same in translating, training, distilling and scoring."""

import codecs
import io
import os
import select
import stat
import unicodedata
from collections.abc import Iterator
from typing import BinaryIO

from .patterns import lazy_pattern

MAX_LINE_BYTES = 8 * 2**20
_BLOCK_BYTES = 2**16
_BATCH_CHARACTERS = 2**20

# Soft hyphen, zero-width space, direction marks, word joiner and BOM: layout hints with no meaning.
INVISIBLE = r"\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
# Joiners are spelling in emoji and in scripts such as Persian; in European text they only steer ligatures.
_NEEDS_JOINER = r"[[\p{L}\p{M}\p{So}\p{Sk}]--[\p{Latin}\p{Greek}\p{Cyrillic}\u0300-\u036f]]"
_DROPPED = lazy_pattern(rf"(?V1)[{INVISIBLE}]+|[\u200c\u200d](?<!{_NEEDS_JOINER}.)")
_BLANKS = lazy_pattern(r"[\s\p{Cc}]+")
_STACKED_MARKS = lazy_pattern(r"(\p{M}{32})")


def clean(text: str) -> str:
    """Return `text` as the model sees it: NFC, nothing invisible, single spaces, none at the ends."""
    if not text.isprintable() or "  " in text:
        text = _BLANKS.sub(" ", _DROPPED.sub("", text))
    text = text.strip()
    if len(text) < 1000:
        return unicodedata.normalize("NFC", text)
    # Normalising is quadratic in the number of accents stacked on one letter.
    return "".join(unicodedata.normalize("NFC", piece) for piece in _STACKED_MARKS.split(text))


def read_lines(path: str | os.PathLike[str]) -> Iterator[str]:
    """Stream the lines of a UTF-8 file, without their ends and without a BOM.

    Only LF and CRLF end a line. Raises ValueError for another encoding, for a file whose lines all end
    in CR, and for a line of more than `MAX_LINE_BYTES`.
    """
    with open(path, "rb") as stream:
        for lines in _read_blocks(stream, os.fspath(path)):
            yield from lines


def read_waiting_lines(stream: BinaryIO, name: str, limit: int = 4096) -> Iterator[list[str]]:
    """Stream lists of at most `limit` lines: full while input is waiting, shorter as soon as it is not.

    The rules are those of `read_lines`, and errors call the stream `name`. The lines before a faulty
    one are yielded before the error is raised.
    """
    if limit < 1:
        raise ValueError(f"limit must be at least 1, got {limit}")
    batch: list[str] = []
    characters = 0
    try:
        for lines in _read_blocks(stream, name):
            for line in lines:
                batch.append(line)
                characters += len(line)
                if len(batch) == limit or characters >= _BATCH_CHARACTERS:
                    yield batch
                    batch, characters = [], 0
            if batch and not _is_waiting(stream):
                yield batch
                batch, characters = [], 0
    except ValueError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def _is_waiting(stream: BinaryIO) -> bool:
    """Tell whether the next read is sure not to block."""
    try:
        return bool(select.select([stream], [], [], 0)[0])
    except io.UnsupportedOperation:  # A stream in memory.
        return stream.seekable()
    except OSError:  # Windows selects only sockets, and there even a pipe claims to be seekable.
        return is_regular_file(stream)


def is_regular_file(stream: BinaryIO) -> bool:
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except io.UnsupportedOperation:
        return False


def _read_blocks(stream: BinaryIO, name: str) -> Iterator[list[str]]:
    """Yield, for each read, the lines that it completes."""
    read = getattr(stream, "read1", stream.read)  # On a raw stream `read` itself returns what has arrived.
    pending = bytearray()
    number = 1
    while block := read(_BLOCK_BYTES):
        first, *others = block.split(b"\n")
        pending += first
        if len(pending) > MAX_LINE_BYTES:
            _refuse_cr_ends(pending, name, number)
            raise ValueError(
                f"{name}, line {number}: longer than the limit of {MAX_LINE_BYTES // 2**20} MiB; "
                "break it into shorter lines"
            )
        lines: list[str] = []
        try:
            if others:
                for record in (pending, *others[:-1]):
                    lines.append(_decode(record, name, number))
                    number += 1
                pending = bytearray(others[-1])
        except ValueError:
            yield lines
            raise
        yield lines
    if pending and not (number == 1 and pending == codecs.BOM_UTF8):
        line = _decode(pending, name, number)
        _refuse_cr_ends(pending, name, number)
        yield [line]


def _decode(record: bytes | bytearray, name: str, number: int) -> str:
    if 0 in record:
        raise ValueError(f"{name}, line {number}: not UTF-8 (NUL bytes, as in UTF-16); save it as UTF-8")
    try:
        return record.decode("utf-8-sig" if number == 1 else "utf-8").removesuffix("\r")
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        raise ValueError(f"{name}, line {number}: not UTF-8 (byte {byte:#04x}); save it as UTF-8") from None


def _refuse_cr_ends(unfinished: bytearray, name: str, number: int) -> None:
    """Several CRs and no LF at all are old Mac line ends, which would silently read as one line."""
    if number == 1 and unfinished.count(b"\r") > 1:
        raise ValueError(f"{name}, line 1: lines end in CR alone; save it with LF or CRLF line ends")
