import pytest

from modeling_synnat.text.glossary import read_glossary


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "terms.csv"
        path.write_bytes(content.encode())
        return read_glossary(path, "de", "en")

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
        "Ziel;Quelle\nrotor;Läufer\nlong shaft;Welle, lang\n",
        "Englisch;Deutsch\nrotor;Läufer\nlong shaft;Welle, lang\n",
        "Nr;en-US;de-DE;Kommentar\n1;rotor;Läufer;neu\n2;long shaft;Welle, lang;\n",
        "Quelle;Ziel\nLäufer;rotor\nWelle, lang;long shaft\n",
    ],
)
def test_spreadsheet_forms_read_alike(read, content):
    assert read(content) == {"Läufer": "rotor", "Welle, lang": "long shaft"}


@pytest.mark.parametrize("row", ['"Start"-Taste;"Start" button', '"""Start""-Taste";"""Start"" button"'])
def test_quotes_within_a_term_stay(read, row):
    assert read(row) == {'"Start"-Taste': '"Start" button'}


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
        ("Welle;;Kommentar\n", "line 1: the target term is missing in column 2"),
        ("Läufer;rotor\n;shaft;Kommentar\n", "line 2: the source term is missing in column 1"),
    ],
)
def test_faults_are_named_with_their_line(read, content, message):
    with pytest.raises(ValueError, match=f"terms.csv, {message}"):
        read(content)
