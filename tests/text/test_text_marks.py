"""Markup, quotation marks, asides, pauses, cells and escapes."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_ins import BACK, LAYER, LAYERS, TinyLexicon, answer, checked, garbage_model, make_layer, run

LEXICON = TinyLexicon(
    ich="i", esse="eat", das="the", rote="red", brot="bread", nie="never", bahnhof="train station"
)
KNOWING = make_layer(lexicon=LEXICON)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ich <b>esse</b> das <i>rote Brot</i> nie.", "I never <b>eat</b> the <i>red bread</i>."),
        ("Ich esse das rote Brot _nie_.", "I _never_ eat the red bread."),
        (
            "Ich esse <a href='x y'>das **rote** Brot</a> nie.",
            "I never eat <a href='x y'>the **red** bread</a>.",
        ),
        ("Ich esse das rote <u>B</u>rot nie.", "I never eat the red <u>bread</u>."),
        ("**Ich esse das rote Brot nie.**", "**I never eat the red bread.**"),
        ("Ich esse das „rote“ Brot nie.", 'I never eat the "red" bread.'),
        ('Ich esse das \\"rote\\" Brot nie.', 'I never eat the \\"red\\" bread.'),
        ("Ich esse das [rote Brot](a_(b).md 'T') nie.", "I never eat the [red bread](a_(b).md 'T')."),
        ("Ich esse das \x1b[31mrote\x1b[0m Brot nie.", "I never eat the \x1b[31mred\x1b[0m bread."),
        ("Ich esse das rote Brot[^1] nie.", "I never eat the red bread[^1]."),
        ("Ich esse das rote Brot(e) nie.", "I never eat the red bread(s)."),
    ],
)
def test_marks_move_with_their_words(text, expected):
    answers = {"Ich esse das rote Brot nie.": "I never eat the red bread."}
    assert checked(text, answers, KNOWING) == (list(answers), (expected, False))


def test_one_word_may_become_two():
    assert answer("Das ist der <b>Bahnhof</b>.", "That's the train station.", KNOWING) == (
        "That's the <b>train station</b>."
    )


def test_without_a_lexicon_spelling_is_evidence_and_position_a_guess():
    answers = {
        "Heute ist das Museum leer.": "The museum is empty today.",
        "Das ist sehr gut.": "That is very good.",
    }
    assert checked("Heute ist das *Museum* leer.", answers)[1] == ("The *museum* is empty today.", False)
    assert checked("Das ist *sehr* gut.", answers)[1] == ("That is *very* good.", True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ich habe Brot (ohne Salz) gekauft.", "I bought bread (without salt)."),
        ("Ich – ohne Salz – habe Brot gekauft.", "I – without salt – bought bread."),
        ("Ich habe Brot – ohne Salz – gekauft.", "I bought bread – without salt –."),
        ("Ich habe Brot **(ohne Salz)** gekauft.", "I bought bread **(without salt)**."),
        ("(Ich habe Brot gekauft.) Ich habe Brot gekauft.", "(I bought bread.) I bought bread."),
        ("Ich habe Brot (ohne Salz (1,5 kg)) gekauft.", "I bought bread (without salt (1.5 kg))."),
    ],
)
def test_an_aside_is_translated_alone(text, expected):
    answers = {"Ich habe Brot gekauft.": "I bought bread.", "ohne Salz": "Without salt."}
    assert run(text, answers, KNOWING)[1] == expected


def test_quotes_take_the_targets_style():
    answers = {
        "Come here": "Komm her.",
        "he said.": "Er sagte.",
        "She said no to it.": "Sie sagte nein dazu.",
    }
    assert run('"Come here," he said.', answers, BACK)[1] == "„Komm her“, er sagte."
    assert run("“She said ‘no’ to it.”", answers, BACK)[1] == "„Sie sagte ‚nein‘ dazu.“"
    answers = {"Komm her": "Come here.", "sagte er.": "he said."}
    assert run("»Komm her«, sagte er.", answers)[1] == '"Come here," he said.'
    assert run("»Komm her«, sagte er.", answers, make_layer("de", "fr"))[1] == "»Come here«, he said."


def test_a_title_stands_in_a_words_place():
    answers = {"Der alte Mann": "The old man.", "Das Buch heißt ⓪.": "The book is called ⓪."}
    assert run("Das Buch heißt „Der alte Mann“.", answers)[1] == 'The book is called "The old man".'
    assert run("Das Buch <b>heißt</b> „<i>Der</i> alte Mann“.", answers)[0] == list(answers)


@pytest.mark.parametrize(
    ("text", "segments"),
    [
        ("Bitte warten…", ["Bitte warten"]),
        ("- Kommst du? - Nein.", ["Kommst du?", "Nein."]),
        ("Name: Tom", ["Name", "Tom"]),
        ("Ich habe es ... nicht genommen.", ["Ich habe es nicht genommen."]),
        ("| Name | Preis |", ["Name", "Preis"]),
        ("|:--|--:|", []),
        ("Name\t\tPreis", ["Name", "Preis"]),
        ("<td>&nbsp;</td><th>Name</th>", ["Name"]),
        ("<span>Name</span><span>Preis</span>", ["Name", "Preis"]),
    ],
)
def test_pauses_and_cells_are_kept_from_the_model(text, segments):
    assert run(text) == (segments, text)


def test_escapes_are_read_and_apostrophes_written_as_they_came():
    assert run("Sch&ouml;ne&nbsp;Gr\\u00fc&#223;e &amp; mehr")[0] == ["Schöne Grüße ⓪ mehr"]
    assert run("Wie geht\\'s?", {"Wie geht's?": "How's it going?"})[1] == "How\\'s it going?"


@pytest.mark.parametrize(
    ("layer", "text"),
    [
        (LAYER, "I would like to “cancel” my order of 1,500 (or more)."),
        (BACK, 'Ich möchte meine "Bestellung" von 1.500 Euro stornieren.'),
        (KNOWING, "Red bread"),
    ],
)
def test_the_target_language_is_left_alone(layer, text):
    assert run(text, layer=layer) == ([], text)


@pytest.mark.parametrize("text", ["Tom mag The Who.", "Was will Tom in Boston?", "Tom singt Let it be"])
def test_a_few_words_like_the_targets_are_not_enough(text):
    assert run(text, layer=make_layer(lexicon=TinyLexicon(singt="sings")))[0] == [text]


WORDS = ["Ich", "esse", "das", "Brot", "nie", "30", "km", "zwei", "{name}", "Łódź", "PDF", "geht's"]
sentences = st.lists(st.sampled_from([*WORDS, "Haus,", "hier.", "so:"]), min_size=2, max_size=12)
outputs = st.lists(
    st.lists(st.sampled_from(["I", "eat", "the", "bread,", "never.", "⓪", "①", "7", '"', "(", "twin-set"]), min_size=1)
    .map(" ".join),
    min_size=1,
)  # fmt: skip
layers = st.sampled_from([*LAYERS, KNOWING])


def translate(words, said, layer):
    return layer.translate([" ".join(words)], garbage_model(said))[0].text


@settings(max_examples=300)
@given(
    sentences,
    st.data(),
    st.sampled_from([("<b>", "</b>"), ("**", "**"), ("_", "_"), ("[", "](u)")]),
    outputs,
    layers,
)
def test_marking_a_word_changes_no_word(words, data, marks, said, layer):
    index = data.draw(st.integers(0, len(words) - 1))
    word, (opening, closing) = words[index].rstrip(",.:"), marks
    marked = [*words[:index], words[index].replace(word, opening + word + closing), *words[index + 1 :]]
    before, inside, after = re.split("|".join(map(re.escape, marks)), translate(marked, said, layer))
    assert before + inside + after == translate(words, said, layer)
    assert re.search(r"\w", inside) and inside == inside.strip()
    assert not re.search(r"\w\0\w", f"{before}\0{inside}\0{after}")


PAIRS = [("<b>", "</b>"), ("<i>", "</i>"), ("<a>", "</a>"), ("(", ")"), ("„", "“"), ("[", "]")]
nested = st.recursive(
    sentences.map(" ".join),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=3).map(" ".join)
        | st.builds(lambda text, pair: text.join(pair), inner, st.sampled_from(PAIRS))
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(nested, outputs, st.sampled_from([make_layer("de", "de"), *LAYERS[1:]]))
def test_tags_brackets_and_quotes_come_out_in_nested_pairs(text, said, layer):
    result = translate([text], said, layer)
    assert [result.count(mark) for pair in PAIRS for mark in pair] == [
        text.count(mark) for pair in PAIRS for mark in pair
    ]
    as_tags = {"(": "<r>", ")": "</r>", "„": "<q>", "“": "</q>", "[": "<s>", "]": "</s>"}
    ElementTree.fromstring(f"<x>{result.translate(str.maketrans(as_tags))}</x>")
