import json

import pytest

from modeling_synnat.data.corpus import open_corpus

PAIRS = [("Das Tor ist offen.", "The gate is open."), ("Oben Schnee, unten Tür.", "Snow above.")]


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(path)


def test_every_form_gives_the_same_pairs(tmp_path):
    german = write(
        tmp_path / "a.de", "\ufeffDas Tor\rist offen.\r\nOben Schnee,\u2028unten Tu\u0308r.\n\n \n"
    )
    english = write(tmp_path / "a.en", "The gate is open.\nSnow above.")
    rows = "".join(json.dumps({"translation": {"de": de, "en": en}}) + "\r\n\r\n" for de, en in PAIRS)
    (tmp_path / "hub").mkdir()
    write(tmp_path / "hub" / "train.jsonl", rows.replace("\r\n\r\n", "\n"))
    for spec in (
        tmp_path / "a",
        f"{german},{english}",
        write(tmp_path / "a.jsonl", rows),
        f"hf:{tmp_path}/hub::train",
    ):
        dataset = open_corpus(str(spec), "de", "en").to_dataset()
        assert list(zip(dataset["source"], dataset["target"], strict=True)) == PAIRS
    assert list(open_corpus(german, "de", "en", needs_targets=False))[:2] == [(de, "") for de, _ in PAIRS]


def test_an_edited_file_is_not_served_from_the_cache(tmp_path):
    for text in ("Eins.", "Zwei."):
        spec = write(tmp_path / "text.txt", text)
        assert open_corpus(spec, "de", "en", needs_targets=False).to_dataset()["source"][0] == text


@pytest.mark.parametrize(
    ("files", "spec", "message"),
    [
        ({}, "a", "No such corpus"),
        ({"a.de": "x\n"}, "a", r"a\.en"),
        ({"a.de": "x\n" * 100, "a.en": "y\n" * 99}, "a", r"a\.de has 100 lines, but a\.en has 99"),
        ({"a.de": "\n \n", "a.en": "y\ny\n"}, "a", "is empty"),
        ({"a.de": "x\nTür\n".encode("latin-1"), "a.en": "y\ny\n"}, "a", r"a\.de, line 2: not UTF-8"),
        ({"a.de": "x\n"}, "a.de", "has no targets"),
        ({"a.jsonl": '{"translation": {"de": "x", "en": "y"}}\n{oops'}, "a.jsonl", "line 2: not JSON"),
        (
            {"a.jsonl": '{"translation": {"de": "x", "fr": "y"}}'},
            "a.jsonl",
            "no text for 'en'; the keys are de, fr",
        ),
    ],
)
def test_a_fault_is_named(tmp_path, monkeypatch, files, spec, message):
    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        write(tmp_path / name, content)
    with pytest.raises((ValueError, OSError), match=message):
        open_corpus(spec, "de", "en")
