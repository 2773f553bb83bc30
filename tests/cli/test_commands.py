import signal
import subprocess
import sys

import pytest

from modeling_synnat import Translator
from modeling_synnat.cli.main import COMMANDS

TRANSLATE = [sys.executable, "-m", "modeling_synnat", "translate"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(scope="module")
def translate():
    return Translator().translate


def test_only_lf_and_crlf_end_a_line(translate, synnat, tmp_path):
    (tmp_path / "in").write_bytes(
        "\ufeffDas Tor\rist offen.\r\n\nOben liegt Schnee,\u2028unten blüht es.".encode()
    )
    expected = translate(["Das Tor ist offen.", "", "Oben liegt Schnee, unten blüht es."])
    assert synnat("translate", tmp_path / "in").split("\n") == [*expected, ""]


def test_a_pipe_is_answered_at_once_and_may_close(translate):
    with subprocess.Popen(TRANSLATE, **PIPES) as process:
        process.stdin.write(b"Wo ist der Bahnhof?\n")
        process.stdin.flush()
        assert process.stdout.readline().decode() == translate("Wo ist der Bahnhof?") + "\n"
        process.stdout.close()
        process.stdin.write(b"Niemand liest mehr mit.\n")
        process.stdin.close()
        assert (process.wait(), process.stderr.read()) == (0, b"")


def test_the_cpu_engine_starts_without_torch(translate):
    code = "import sys; from modeling_synnat.cli.main import main; main(['translate', '--engine', 'onnx']); "
    code += "print({'torch', 'transformers'} & sys.modules.keys())"
    Translator(engine="onnx")
    assert (
        subprocess.run([sys.executable, "-c", code], input=b"", capture_output=True).stdout.strip()
        == b"set()"
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["translate", "missing.txt"], "missing.txt: No such file"),
        (["translate", "latin.txt"], "latin.txt, line 2: not UTF-8"),
        (["translate", "wide.txt"], "wide.txt, line 1: not UTF-8"),
        (["translate", "a.de", "--model", "."], "no checkpoint: it has no config.json"),
        (["translate", "a.de", "--model", "./no/such/folder"], "is no folder"),
        (["translate", "a.de", "--glossary", "a.de"], "a.de, line 1"),
        (["translate", "a.de", "--num-length-candidates", "3"], "uses CTC"),
        (["evaluate", "a"], "a.de has 100 lines, but a.en has 99"),
        (["bench", "a"], "a.de has 100 lines, but a.en has 99"),
        (
            ["distill", "a", "--teacher", ".", "--source-lang", "de", "--target-lang", "en", "--output", "o"],
            "has 99",
        ),
        (
            [
                "train",
                "--train_file",
                "a",
                "--validation_file",
                "a",
                "--source_lang",
                "de",
                "--target_lang",
                "en",
                "--output_dir",
                "o",
            ],
            "has 99",
        ),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(synnat, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    files = {
        "a.de": b"Ja\n" * 100,
        "a.en": b"Yes\n" * 99,
        "latin.txt": b"\nT\xfcr",
        "wide.txt": "Tür".encode("utf-16"),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SystemExit) as stop:
        synnat(*words)
    assert message in stop.value.code and "\n" not in stop.value.code
    assert {path.name for path in tmp_path.iterdir()} == files.keys()


def test_an_interrupt_that_a_library_wraps_ends_quietly(synnat, monkeypatch):
    def export(*_, **__):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt as interrupt:
            raise RuntimeError("Failed to export the model") from interrupt

    monkeypatch.setattr("modeling_synnat.runtime.export.export", export)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(SystemExit) as stop:
        synnat("export", "--output", "unused")
    signal.signal(signal.SIGINT, previous)
    assert stop.value.code == 130


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_an_example(synnat, capsys, command):
    with pytest.raises(SystemExit):
        synnat(command, "--help")
    assert f"synnat {command}" in capsys.readouterr().out.partition("example")[2]
