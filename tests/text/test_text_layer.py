"""The layer around fake models. In these tests ⓪, ① ... spell the markers."""

import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_synnat.text.layer import TextLayer
from modeling_synnat.text.markers import MARKERS

ALPHABET = string.ascii_letters + string.digits + "äöüÄÖÜßé.,;:!?-'\"()%€„“"
SHOW, HIDE = str.maketrans(MARKERS, "⓪①②③④⑤⑥⑦"), str.maketrans("⓪①②③④⑤⑥⑦", MARKERS)
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def make_layer(language="de", max_tokens=20, **options):
    return TextLayer(
        language,
        alphabet=ALPHABET,
        max_tokens=max_tokens,
        count_tokens=lambda text: len(text.split()),
        **options,
    )


LAYER = make_layer()
LAYERS = [LAYER, make_layer(None, 2, markers=MARKERS[:1]), make_layer("en", markers="")]


def run(text, answers=None, layer=LAYER):
    """Return the segments that the model saw, and the result. It copies what `answers` does not list."""
    seen = []

    def model(segments):
        shown = [segment.translate(SHOW) for segment in segments]
        seen.extend(shown)
        return [(answers or {}).get(segment, segment).translate(HIDE) for segment in shown]

    [result] = layer.translate([text], model)
    return seen, result


def answer(text, output, layer=LAYER):
    return layer.translate([text], lambda segments: [output.translate(HIDE)] * len(segments))[0]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Der Zug fällt aus.", "Wir nehmen den Bus.", "Kommst du mit?"],
        ["Dr. Beispiel öffnet am 14. Oktober im 2. Stock, z. B. für Kinder.", "Danach ist zu."],
        ["Es kostet 20.", "Das ist viel."],
        ["Der Preis gilt inkl. Steuer in der Hauptstr. Nord."],
        ["Wir haben Äpfel usw.", "Das reicht."],
        ["Der Saal war geöffnet.", "20 Leute kamen."],
        ["„Komm her.", "Sofort!“, rief er.", "„Warum?“ fragte sie."],
        ["der zug fällt aus.", "wir laufen."],
        ["14. Oktober ist der Termin."],
    ],
)
def test_sentences_reach_the_model_one_by_one(sentences):
    assert run(" ".join(sentences)) == (sentences, " ".join(sentences))


@pytest.mark.parametrize(
    ("text", "segments"),
    [
        ("Die Sendung 7000044419 kostet 1.100.222 Euro.", ["Die Sendung ⓪ kostet ① Euro."]),
        ("Es war 1990. Tom kam zum 100. Geburtstag.", ["Es war ⓪.", "Tom kam zum ⓪. Geburtstag."]),
        ("Ruf +49 30 123 45 67 um 10:30 Uhr an.", ["Ruf ⓪ um ① Uhr an."]),
        ("Nimm AB-12-X, max_len, src/main.py oder C:\\neu\\tmp.", ["Nimm ⓪, ①, ② oder ③."]),
        ("Der Kuchen ist fertig 🎂 Bring Teller mit 👍🏽", ["Der Kuchen ist fertig", "Bring Teller mit"]),
        ("Ich ❤️ Berlin 🇩🇪 und 1️⃣ oder 👩‍👩‍👧 sehr.", ["Ich ⓪ Berlin ① und ② oder ③ sehr."]),
        ("Hier stehen 東京 und Ło\u0301dz\u0301.", ["Hier stehen ⓪ und ①."]),
        ("Er sagte привет мир zu mir.", ["Er sagte ⓪ zu mir."]),
        (
            "Für {kunde} liegen <b>%1$d</b> Pakete in {{lager.ort}} bereit.",
            ["Für ⓪ liegen ① Pakete in ② bereit."],
        ),
        ("Siehe https://example.org/haus?seite=22, frag hilfe@example.org.", ["Siehe ⓪, frag ①."]),
        ("Das Zeichen </s> steht vor <pad>.", ["Das Zeichen ⓪ steht vor ①."]),
        ("Das Zeichen \ue003 ist privat.", ["Das Zeichen ⓪ ist privat."]),
        ("Tippe `echo Ja. Nein` ein.", ["Tippe ⓪ ein."]),
        ("Lies [die Seite](a.html) und **das** hier.", ["Lies ⓪ die Seite① und ② das③ hier."]),
        ("<li><b>Halt</b> am Tor</li><li><i>Weiter</i></li>", ["⓪ Halt① am Tor", "Weiter"]),
        ("Erste Zeile\\nZweite Zeile", ["Erste Zeile", "Zweite Zeile"]),
        ("  1. Öffne die Tür.  Geh.\t\r\n\n- Ende ", ["Öffne die Tür.", "Geh.", "Ende"]),
        ("\n   \n***\n31\n🎂\n{name}\n東京", []),
    ],
)
def test_spans_and_layout_are_kept_from_the_model(text, segments):
    assert run(text) == (segments, text)


def test_the_model_sees_the_clean_form():
    assert run("\ufeffDie Fahr\xadrad\xadtu\u0308r\rklemmt.")[1] == "Die Fahrradtür klemmt."
    assert run("Das ist «gut» — oder…")[0] == ['Das ist "gut" - oder...']


def test_all_texts_share_one_call():
    calls = []
    results = LAYER.translate(
        ["Ja. Nein.", "", "Gut"], lambda segments: calls.append(segments) or ["A", "B", "C"]
    )
    assert (calls, results) == ([["Ja.", "Nein.", "Gut"]], ["A B", "", "C"])


def test_a_long_sentence_is_cut_at_its_comma_and_gains_no_full_stop():
    text = "Wir bleiben heute alle zu Hause, weil es draußen regnet."
    answers = {"Wir bleiben heute alle zu Hause": "We stay home.", "weil es draußen regnet.": "as it rains."}
    assert run(text, answers, make_layer(max_tokens=8))[1] == "We stay home, as it rains."


@pytest.mark.parametrize(
    ("text", "output", "expected"),
    [
        ("Liebe Anna,", "Dear Anna,.", "Dear Anna,"),
        ("Achtung:", "Warning.", "Warning:"),
        ("Datei speichern", "Save file.", "Save file"),
        ("Hallo {name}", "Hello ⓪.", "Hello {name}"),
        ("Bis fünf Uhr abends", "Until five p.m.", "Until five p.m."),
        ("Es regnet!", "It is raining.", "It is raining."),
    ],
)
def test_a_phrase_gains_no_full_stop(text, output, expected):
    assert answer(text, output) == expected


def test_a_very_long_line_is_translated_whole():
    text = " ".join(["und dann regnete es weiter"] * 400)
    seen, result = run(text)
    assert result == text
    assert max(len(segment.split()) for segment in seen) <= 20


@pytest.mark.parametrize("layer", LAYERS)
def test_any_number_of_spans(layer):
    text = " und ".join(f"{{feld{number}}}" for number in range(50))
    assert run(text, layer=layer)[1] == text


def test_without_markers_the_text_between_spans_is_translated():
    answers = {"Es kostet": "It costs.", "Euro.": "euros."}
    assert run("Es kostet 300 Euro.", answers, make_layer(markers=""))[1] == "It costs 300 euros."


def test_capitals():
    layer = make_layer(spellings=lambda: {"die": "die", "strasse": "Straße", "zum": "zum"})
    answers = {"Die Straße zum Café ⓪": "The road to the café ⓪"}
    assert run("DIE STRASSE ZUM CAFÉ {ort}", answers, layer)[1] == "THE ROAD TO THE CAFÉ {ort}"
    assert run("Die STRASSE der NATO", layer=layer)[0] == ["Die Straße der NATO"]


@pytest.mark.parametrize("output", ["", " \n", ".", "⓪"])
def test_an_empty_translation_gives_the_source_and_a_warning(caplog, output):
    assert answer("Es kostet 300 Euro.", output) == "Es kostet 300 Euro."
    assert "no translation for 'Es kostet 300 Euro.'" in caplog.text


@pytest.mark.parametrize(
    ("text", "output", "expected"),
    [
        ("Es kostet 300 Euro.", "It costs euros.", "It costs 300 euros."),
        ("Es kostet 300.", "It costs.", "It costs 300."),
        ("300 Leute kamen.", "people came.", "300 people came."),
        ("Es kostet 300 Euro.", "⓪ It costs ⓪ euros ⓪.", "It costs 300 euros."),
        ("Es kostet 300 Euro.", "It ⑤ costs\n⓪ euros.", "It costs 300 euros."),
        ("Von 100 bis 200 Euro", "From⓪①euros", "From 100 200 euros"),
        ("Von 100 bis 200 Euro", "From ⓪.① euros", "From 100 . 200 euros"),
        ("Siehe www.example.org dort.", "See ⓪/there.", "See www.example.org /there."),
        ("{a} mag {b} sehr.", "① is liked by ⓪.", "{b} is liked by {a}."),
        ("Gib %s doch %d Äpfel.", "Give ① to ⓪.", "Give %s to %d."),
        ("Das ist <b>sehr</b> gut.", "That is ①very⓪ good.", "That is <b>very</b> good."),
        ("Das ist <b>sehr</b> gut.", "That is⓪ very ①good.", "That is <b>very</b> good."),
        ("Ich <b>esse</b> es <i>nie</i> auf.", "I ②never③ ⓪eat① it.", "I <i>never</i> <b>eat</b> it."),
        ("Ich <b>esse</b> es <i>nie</i> auf.", "I ② never③ ⓪ eat① it.", "I <i>never</i> <b>eat</b> it."),
    ],
)
def test_markers_are_repaired(text, output, expected):
    assert answer(text, output) == expected


def test_a_lost_small_number_is_protected_in_a_second_call():
    answers = {"Ich habe 11 Hunde.": "I have 1 dogs.", "Ich habe ⓪ Hunde.": "I have ⓪ dogs."}
    assert run("Ich habe 11 Hunde.", answers) == (list(answers), "I have 11 dogs.")


def test_a_small_ordinal_may_be_spelled_out():
    assert answer("Im 2. Stock", "On the second floor") == "On the second floor"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Der Läufer dreht sich.", "Der rotor dreht sich."),
        ("Der La\u0308u\xadfer dreht sich.", "Der rotor dreht sich."),
        ("DER LÄUFER DREHT SICH", "DER rotor DREHT SICH"),
        ("Die Läuferin sieht {Läufer}.", "Die Läuferin sieht {Läufer}."),
        ("Ein Läufer  Typ 300 hält.", "Ein R300 hält."),
        ("Weg damit, der Weg ist weg.", "gone damit, der Weg ist gone."),
    ],
)
def test_glossary_terms(text, expected):
    layer = make_layer(glossary={"Läufer": "rotor", "Läufer Typ 300": "R300", "weg": "gone"})
    assert run(text, layer=layer)[1] == expected


def test_an_empty_glossary_term_is_refused():
    with pytest.raises(ValueError, match="must not be empty, got 'Läufer' -> ' '"):
        make_layer(glossary={"Läufer": " "})


garbage = st.lists(st.text(MARKERS + "xy .,/\n\r\u2028\x85", max_size=12), min_size=1)
tricky = st.lists(
    st.sampled_from([*"aB.!? \n\r\t,-1<>{}%*„“(\xad\u0301\u200d\ue000🎂東。", "<b>", "</b>", ". A"])
)


def garbage_model(outputs):
    return lambda segments: [outputs[index % len(outputs)] for index in range(len(segments))]


@seeded
@given(st.text(st.characters(exclude_categories=())) | tricky.map("".join), garbage, st.sampled_from(LAYERS))
def test_lines_out_equal_lines_in(text, outputs, layer):
    [result] = layer.translate([text], garbage_model(outputs))
    assert result.count("\n") == text.count("\n")
    assert all(result.count(end) <= text.count(end) for end in "\r\x85\u2028")
    assert all(result.count(marker) == text.count(marker) for marker in MARKERS)


SPANS = ["7000044419", "1.100,5", "https://a.org/b?c=d", "ich@b.org", "{kunde}", "%1$d", "&amp;", "`k v`"]
SPANS += ["👍🏽", "東京", "Łódź", "max_len", "<br>", "<pad>"]
ORDERED = ["<b>", "%s", "<i>", "</i>", "%f", "</b>"]


@seeded
@given(st.permutations(SPANS + ORDERED), st.data(), garbage, st.sampled_from(LAYERS))
def test_every_span_survives_a_garbage_model(spans, data, outputs, layer):
    ordered = iter(ORDERED)
    gaps = st.sampled_from([" ", " und ", ", dann ", ". Es ist "])
    text = "".join((next(ordered) if span in ORDERED else span) + data.draw(gaps) for span in spans)
    [result] = layer.translate([text], garbage_model(outputs))
    assert [span for span in spans if result.count(span) != 1] == []
    for first, second in [("%s", "%f"), ("<b>", "</b>"), ("<i>", "</i>")]:
        assert result.index(first) < result.index(second)
    for span in ["7000044419", "https://a.org/b?c=d", "ich@b.org"]:
        before, after = result.split(span)
        assert not before[-1:].isalnum() and not after[:1].isalnum()
