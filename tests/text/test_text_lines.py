import io
import os
from unittest.mock import Mock

import pytest

from modeling_synnat.text import lines
from modeling_synnat.text.lines import clean, read_lines, read_waiting_lines


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "sätze.txt"
        path.write_bytes(content)
        return list(read_lines(path))

    return read


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", []),
        ("\ufeff", []),
        ("\ufeffeins\r\n\r\nzwei", ["eins", "", "zwei"]),
        (
            "Das Tor\rist offen.\r\nOben\u2028unten\x85\f.\n",
            ["Das Tor\rist offen.", "Oben\u2028unten\x85\f."],
        ),
        ("Das Tor\rist offen.", ["Das Tor\rist offen."]),
    ],
)
@pytest.mark.parametrize("block_bytes", [1, 4096])
def test_only_lf_and_crlf_end_a_line(read, monkeypatch, block_bytes, content, expected):
    monkeypatch.setattr(lines, "_BLOCK_BYTES", block_bytes)
    assert read(content.encode()) == expected


@pytest.mark.parametrize(
    ("encoding", "line"), [("latin-1", 2), ("utf-16", 1), ("utf-16-le", 1), ("utf-16-be", 1)]
)
def test_other_encodings_are_refused(read, encoding, line):
    with pytest.raises(ValueError, match=rf"sätze.txt, line {line}: not UTF-8"):
        read("Tor\nTür\n".encode(encoding))


def test_cr_line_ends_are_refused(read):
    with pytest.raises(ValueError, match="lines end in CR alone"):
        read(b"eins\rzwei\rdrei\r")


def test_an_endless_line_is_refused():
    class Endless(io.RawIOBase):
        def read(self, size):
            return b"a" * size

    with pytest.raises(ValueError, match="input, line 1: longer than the limit of 8 MiB"):
        list(read_waiting_lines(Endless(), "input"))


def test_waiting_input_gives_full_batches():
    batches = read_waiting_lines(io.BytesIO(b"Ein kurzer Satz.\n" * 12_000), "input", limit=5000)
    assert [len(batch) for batch in batches] == [5000, 5000, 2000]


def test_batches_of_long_lines_are_bounded():
    batches = read_waiting_lines(io.BytesIO((b"a" * 600_000 + b"\n") * 3), "input")
    assert [len(batch) for batch in batches] == [2, 1]


class WindowsPipe(io.FileIO):
    def seekable(self):
        return True


@pytest.mark.parametrize("on_windows", [False, True])
def test_an_open_pipe_is_answered_at_once(on_windows, monkeypatch):
    reading, writing = os.pipe()
    if on_windows:
        monkeypatch.setattr(lines.select, "select", Mock(side_effect=OSError("not a socket")))
    os.set_blocking(reading, False)  # A wrong wait for more input fails instead of hanging.
    with (
        WindowsPipe(reading) if on_windows else open(reading, "rb") as source,
        open(writing, "wb", buffering=0) as sink,
    ):
        batches = read_waiting_lines(source, "pipe")
        sink.write(b"eins\nzw")
        assert next(batches) == ["eins"]
        sink.write(b"ei\n")
        assert next(batches) == ["zwei"]


def test_lines_before_a_faulty_one_are_delivered():
    batches = read_waiting_lines(io.BytesIO(b"eins\nT\xfcr\ndrei\n"), "input")
    assert next(batches) == ["eins"]
    with pytest.raises(ValueError, match="input, line 2"):
        next(batches)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeffDie Fahr\xadrad\xadtu\u0308r\u200b klemmt.", "Die Fahrradtür klemmt."),
        (" a \t b\rc\u2028d\xa0e\x07f ", "a b c d e f"),
        ("Auf\u200clage", "Auflage"),
        ("👩\u200d🚀 می\u200cخواهم", "👩\u200d🚀 می\u200cخواهم"),
        ("u\u0308" * 600, "ü" * 600),
    ],
    ids=["invisible", "spaces", "ligature", "joiners", "long"],
)
def test_clean(text, expected):
    assert clean(text) == expected
