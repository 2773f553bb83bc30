import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_ins import BACK, LAYER, garbage_model, run

PROSE = (
    "Gestern kaufte mein Bruder auf dem Markt frisches Brot für die ganze Familie. "
    "Danach ging er mit seinem Hund nach Hause, weil es regnete."
)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("Ich habe das Geld\nnicht genommen!", "Ich habe das Geld nicht genommen!"),
        ("Ich habe das\r\nGeld nicht.", "Ich habe das Geld nicht."),
        ("- Ich habe das Geld\n  nicht.", "Ich habe das Geld nicht."),
        ("> Ich habe das Geld\n> nicht.", "Ich habe das Geld nicht."),
        ("Ich habe das Fahr-\nrad nicht.", "Ich habe das Fahrrad nicht."),
        ("Hier sind Ein-\nund Ausgang.", "Hier sind Ein- und Ausgang."),
        ("Ich habe gestern\nGeld verloren.", "Ich habe gestern Geld verloren."),
        ("Ich\xa0habe\xa0Geld\nverloren.", "Ich habe Geld verloren."),
        ("Er sah Dr.\nRoth nicht.", "Er sah Dr. Roth nicht."),
        ("Ich habe <b>das\nGeld</b> nicht.", "Ich habe das Geld nicht."),
    ],
)
def test_a_wrapped_sentence_is_translated_whole(text, sentence):
    seen, result = run(text)
    assert seen == [sentence] and result.count("\n") == 1 and all(result.split("\n"))


def test_the_translation_is_wrapped_with_the_same_margins():
    answers = {"I did not take the money.": "Ich habe das Geld nicht genommen."}
    assert (
        run("> I did not take \r\n> the money.", answers, BACK)[1]
        == "> Ich habe das Geld nicht \r\n> genommen."
    )


def test_a_line_break_never_falls_within_a_span():
    answers = {"Bitte gib jetzt ⓪ ein.": "Type ⓪ now."}
    assert "`ls -l -a -h`" in run("Bitte gib jetzt\n`ls -l -a -h` ein.", answers)[1]


@pytest.mark.parametrize("width", range(36, 80, 6))
def test_a_filled_paragraph_is_translated_by_sentences(width):
    assert run(textwrap.fill(PROSE, width))[0] == run(PROSE)[0]


@pytest.mark.parametrize(
    "lines",
    [
        ["Datei öffnen", "Datei speichern", "abbrechen"],
        ["Geben Sie das Passwort ein", "Passwort vergessen?"],
        ["Wir brauchen", "- frische Eier", "- etwas Salz."],
        ["Liebe Anna,", "ich komme morgen."],
        ["Neue Regeln für den Verkehr in der Stadt", "Autos müssen draußen bleiben."],
        ["# Die neuen Regeln", "gelten ab heute."],
        ["es regnet heute", "wir bleiben hier ."],
        ["Name | der Preis", "alt | hoch."],
    ],
)
def test_lines_that_stand_alone_are_not_joined(lines):
    assert run("\n".join(lines))[0] == [segment for line in lines for segment in run(line)[0]]


LINES = [
    "Ich habe das",
    "Geld nicht",
    "genommen.",
    "",
    "- Nein",
    "  und so",
    "Liebe Anna,",
    "ver-",
    "Gut.",
    "<img>",
]


@given(
    st.lists(st.lists(st.sampled_from(LINES), min_size=1), min_size=1), st.sampled_from(["a", "a b c d e"])
)
def test_batches_change_nothing_and_lines_are_as_many(batches, output):
    lines = [line for batch in batches for line in batch]
    parts = ["\n".join(batch) for batch in LAYER.line_joiner.regroup(batches)]
    *results, whole = LAYER.translate([*parts, "\n".join(lines)], garbage_model([output]))
    assert "\n".join(result.text for result in results) == whole.text
    assert whole.text.count("\n") == len(lines) - 1
