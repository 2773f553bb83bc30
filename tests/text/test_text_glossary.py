import pytest

from modeling_synnat.text.glossary import read_glossary


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "terms.csv"
        path.write_bytes(content.encode())
        return read_glossary(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        'Läufer,rotor\n"Welle, lang",long shaft\n',
        "Läufer;rotor\nWelle, lang;long shaft",
        "Läufer\trotor\nWelle, lang\tlong shaft\n",
        '\ufeff"Läufer";"rotor";;\r\n;;;\r\n\r\nWelle, lang ; long shaft;;\r\n',
        "sep=|\nLäufer|rotor\nWelle, lang|long shaft\n",
        'Deutsch;Englisch\nLa\u0308ufer;rotor\nLäufer;rotor\n"Welle,\nlang";long shaft\n',
        "Quelle;Ziel\nLäufer;rotor\nWelle, lang;long shaft\n",
    ],
)
def test_spreadsheet_forms_read_alike(read, content):
    assert read(content) == {"Läufer": "rotor", "Welle, lang": "long shaft"}


def test_a_first_term_is_not_taken_for_a_header(read):
    assert read("Quelle,source\n") == {"Quelle": "source"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "Läufer;rotor\n\nLäufer;runner\n",
            "line 3: 'Läufer' is given as 'runner' here but as 'rotor' on line 1",
        ),
        ("Läufer,rotor\nWelle\n", "line 2: expected 2 columns .* found 1"),
        ("Läufer,rotor,Notiz\n", "line 1: expected 2 columns .* found 3"),
        ('Läufer,"rotor\nWelle,shaft\n', "line 1: a quotation mark is never closed"),
        ("Ziel,Quelle\nrotor,Läufer\n", "line 1: the header puts the target first"),
    ],
)
def test_faults_are_named_with_their_line(read, content, message):
    with pytest.raises(ValueError, match=f"terms.csv, {message}"):
        read(content)
