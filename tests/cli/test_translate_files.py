"""Where `synnat translate` reads and writes."""

import io
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from modeling_synnat import Translator
from modeling_synnat.cli.main import main

WRAPPED = "Ich habe das Geld\nnicht genommen!\n"
TRANSLATE = [sys.executable, "-m", "modeling_synnat", "translate", "--threads", "1"]


@pytest.fixture(scope="module")
def translator():
    return Translator(threads=1)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.txt").write_text(WRAPPED, encoding="utf-8")
    return tmp_path / "in.txt"


def test_a_file_is_joined_and_a_pipe_is_not(translator, synnat, source):
    whole, by_line = (translator.translate_document(WRAPPED, format) for format in ("text", "lines"))
    assert whole != by_line
    assert synnat("translate", source) == whole
    assert synnat("translate", source, "--format", "lines") == by_line
    assert subprocess.run(TRANSLATE, input=WRAPPED, capture_output=True, text=True).stdout == by_line


def test_short_writes_lose_nothing(translator, source, monkeypatch):
    class Trickle(io.BytesIO):
        def write(self, data):
            return super().write(data[:3])

    monkeypatch.setattr(sys, "stdout", SimpleNamespace(buffer=(sink := Trickle())))
    main(["translate", str(source)])
    assert sink.getvalue().decode() == translator.translate(WRAPPED)


def test_a_full_file_is_an_error_also_when_unbuffered(translator, source, tmp_path):
    source.write_text("0123456789\n" * 1000)
    command = ["sh", "-c", 'ulimit -f 1; exec "$@" > out.txt', "sh", *TRANSLATE, source]
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONUNBUFFERED": "1"}, capture_output=True
    )
    assert result.returncode == 1 and result.stderr.count(b"\n") == 1


def test_the_input_is_refused_as_output(source):
    with source.open("ab") as sink:
        result = subprocess.run([*TRANSLATE, source], stdout=sink, stderr=subprocess.PIPE, timeout=60)
    assert result.returncode == 1 and b"the output is the input file" in result.stderr
    with pytest.raises(SystemExit, match="the output is the input file"):
        main(["translate", str(source), "--output", str(source)])
    assert source.read_text(encoding="utf-8") == WRAPPED


def test_output_is_written_whole_or_not_at_all(translator, synnat, source, tmp_path):
    output = tmp_path / "out.txt"
    assert synnat("translate", source, "--output", output) == ""
    source.write_bytes("Es regnet.\nDie Tür klemmt.\n".encode("latin-1"))
    with pytest.raises(SystemExit, match="line 2: not UTF-8"):
        synnat("translate", source, "--output", output)
    assert output.read_text(encoding="utf-8") == translator.translate(WRAPPED)
    assert sorted(tmp_path.iterdir()) == [source, output]


def test_a_closed_standard_output_is_one_line(source):
    result = subprocess.run(["sh", "-c", 'exec "$@" >&-', "sh", *TRANSLATE, source], capture_output=True)
    assert (result.returncode, result.stderr) == (1, b"synnat translate: standard output is closed\n")


def test_a_plain_sentence_loads_no_babel(translator):
    code = "import sys, modeling_synnat as m; m.Translator(engine='onnx').translate('Wo ist der Bahnhof?'); "
    result = subprocess.run(
        [sys.executable, "-c", code + "print('babel' in sys.modules)"], capture_output=True
    )
    assert result.stdout.strip() == b"False"
