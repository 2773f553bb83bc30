"""The layer around scripted models: sentences, spans and glossary terms."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_ins import LAYER, LAYERS, TinyLexicon, answer, checked, garbage_model, make_layer, run

from modeling_synnat.text.markers import MARKERS

seeded = settings(max_examples=200)
# With an unknown target language nothing is rewritten, so a copying model gives the source back.
TO_ANY = make_layer("de", None)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Der Zug fällt aus.", "Wir nehmen den Bus.", "Kommst du mit?"],
        ["Dr. Beispiel öffnet am 14. Oktober im 2. Stock, z. B. für Kinder.", "Danach ist zu."],
        ["Es kostet 20.", "Das ist viel."],
        ["Der Preis gilt inkl. Steuer in der Hauptstr. Nord."],
        ["Wir haben Äpfel usw.", "Das reicht."],
        ["Der Saal war geöffnet.", "20 Leute kamen."],
        ["der zug fällt aus.", "wir laufen."],
        ["14. Oktober ist der Termin."],
    ],
)
def test_sentences_reach_the_model_one_by_one(sentences):
    assert run(" ".join(sentences), layer=TO_ANY) == (sentences, " ".join(sentences))


def test_speech_and_its_speaker_reach_the_model_apart():
    seen, result = run("„Komm her. Sofort!“, rief er. „Warum?“ fragte sie.")
    assert seen == ["Komm her.", "Sofort!", "rief er.", "Warum?", "fragte sie."]
    assert result == '"Komm her. Sofort!", rief er. "Warum?" fragte sie.'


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
        ("Lies [die Seite](a.html) und **das** hier.", ["Lies die Seite und das hier."]),
        ("<li><b>Halt</b> am Tor</li><li><i>Weiter</i></li>", ["Halt am Tor", "Weiter"]),
        ("Erste Zeile\\nZweite Zeile", ["Erste Zeile", "Zweite Zeile"]),
        ("  1. Öffne die Tür.  Geh.\t\r\n\n- Ende ", ["Öffne die Tür.", "Geh.", "Ende"]),
        ("\n   \n***\n31\n🎂\n{name}\n東京", []),
    ],
)
def test_spans_and_layout_are_kept_from_the_model(text, segments):
    assert run(text, layer=TO_ANY) == (segments, text)


def test_the_model_sees_the_clean_form():
    assert run("\ufeffDie Fahr\xadrad\xadtu\u0308r\rklemmt.")[1] == "Die Fahrradtür klemmt."
    assert run("Das E‑Auto geht’s an.")[0] == ["Das E-Auto geht's an."]


@pytest.mark.parametrize("output", ["It is fine.", "it is fine.", "It is 42 (fine).", "It  is ⓪ fine!", ""])
def test_a_sentence_alone_is_translated_as_in_a_list(output):
    model = garbage_model([output])
    assert LAYER.translate(["Es ist gut."], model) * 2 == LAYER.translate(["Es ist gut."] * 2, model)


def test_all_texts_share_one_call():
    calls = []
    results = LAYER.translate(
        ["Ja. Nein.", "", "Gut"], lambda segments: calls.append(segments) or ["A", "B", "C"]
    )
    assert (calls, [result.text for result in results]) == ([["Ja.", "Nein.", "Gut"]], ["A B", "", "C"])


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


def test_a_model_without_markers_gets_whole_sentences():
    answers = {"Ich habe X1 für 300 Euro gekauft.": "I bought X1 for 300 euros."}
    text = "Ich habe {ding} für 300 Euro gekauft."
    assert run(text, answers, make_layer(markers="")) == (list(answers), "I bought {ding} for 300 euros.")


def test_words_that_a_marker_costs_come_back_with_a_stand_in():
    layer = make_layer(lexicon=TinyLexicon(bitte="please", nicht="don't not", ändern="change"))
    answers = {
        "Bitte ⓪ nicht ändern.": "Please don ⓪ change.",
        "Bitte Tom nicht ändern.": "Please don't change Tom.",
    }
    assert checked("Bitte {file} nicht ändern.", answers, layer)[1] == ("Please don't change {file}.", False)


def test_a_lost_span_is_a_guess():
    answers = {"Ich sehe ⓪ heute.": "I see today.", "Ich sehe Tom heute.": "I see today."}
    assert checked("Ich sehe {name} heute.", answers)[1] == ("I see {name} today.", True)


def test_unnumbered_placeholders_keep_their_words_and_their_order():
    answers = {"Tom hat 47 Äpfel gekauft.": "Tom bought 47 apples."}
    assert checked("%s hat %d Äpfel gekauft.", answers)[1] == ("%s bought %d apples.", False)
    answers = {
        "47 Äpfel hat Tom gekauft.": "Tom bought 47 apples.",
        "⓪ Äpfel hat": "⓪ apples has",
        "⓪ gekauft.": "⓪ bought.",
    }
    assert checked("%d Äpfel hat %s gekauft.", answers)[1] == ("%d apples has %s bought.", True)


def test_a_placeholder_keeps_its_unit():
    answers = {"Tom zahlt 47 Euro.": "Tom pays 47 euros.", "Noch ⓪.": "⓪ to go."}
    assert run("%s zahlt %d Euro. Noch {n} km.", answers)[1] == "%s pays %d euros. {n} km to go."


@pytest.mark.parametrize(
    "span",
    [
        "$t(nav.home)",
        '$t(n, {"count": 2})',
        "@anna@example.social",
        "PDF",
        "PDFs",
        "AT&T",
        "__init__",
        "run()",
    ],
)
def test_syntax_and_acronyms_are_not_shown(span):
    assert run(f"Nimm {span} mit.", {"Nimm ⓪ mit.": "Take ⓪ along."}) == (
        ["Nimm ⓪ mit."],
        f"Take {span} along.",
    )


def test_capitals():
    layer = make_layer(spellings=lambda: {"die": "die", "strasse": "Straße", "zum": "zum"})
    answers = {"Die Straße zum Café ⓪": "The road to the café ⓪"}
    assert run("DIE STRASSE ZUM CAFÉ {ort}", answers, layer)[1] == "THE ROAD TO THE CAFÉ {ort}"
    assert run("Die STRASSE der NATO", layer=layer)[0] == ["Die Straße der ⓪"]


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
        ("Das Wort </s> steht vor <pad>.", "The word ① is before ⓪.", "The word </s> is before <pad>."),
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
        ("Der <b>Weg</b> ist lang, der 1. Weg nicht.", "Der <b>Weg</b> ist lang, der 1. Weg nicht."),
        ("Der <b>Läufer</b> hält.", "Der <b>rotor</b> hält."),
        ("Drück die „Start“-Taste.", 'Drück die "Start" button.'),
        ("Geht's dir gut?", "Feeling dir gut?"),
    ],
)
def test_glossary_terms(text, expected):
    glossary = {"Läufer": "rotor", "Läufer Typ 300": "R300", "weg": "gone"}
    layer = make_layer(
        "de", None, glossary=glossary | {'"Start"-Taste': '"Start" button', "Geht’s": "Feeling"}
    )
    assert run(text, layer=layer)[1] == expected


def test_an_empty_glossary_term_is_refused():
    with pytest.raises(ValueError, match="must not be empty, got 'Läufer' -> ' '"):
        make_layer(glossary={"Läufer": " "})


garbage = st.lists(st.text(MARKERS + "xy .,/\n\r\u2028\x85", max_size=12), min_size=1)
tricky = st.lists(
    st.sampled_from([*"aB.!? \n\r\t,-1<>{}%*„“(\xad\u0301\u200d\ue000🎂東。", "<b>", "</b>", ". A"])
)


@seeded
@given(st.text(st.characters(exclude_categories=())) | tricky.map("".join), garbage, st.sampled_from(LAYERS))
def test_lines_out_equal_lines_in(text, outputs, layer):
    [(result, _)] = layer.translate([text], garbage_model(outputs))
    assert result.count("\n") == text.count("\n")
    assert all(result.count(end) <= text.count(end) for end in "\r\x85\u2028")
    assert all(result.count(marker) == text.count(marker) for marker in MARKERS)


SPANS = ["7000044419", "1100.5", "https://a.org/b?c=d", "ich@b.org", "{kunde}", "%1$d", "&amp;", "`k v`"]
SPANS += ["👍🏽", "東京", "Łódź", "max_len", "<br>", "<pad>"]
ORDERED = ["<b>", "%s", "<i>", "</i>", "%f", "</b>"]


@seeded
@given(st.permutations(SPANS + ORDERED), st.data(), garbage, st.sampled_from(LAYERS))
def test_every_span_survives_a_garbage_model(spans, data, outputs, layer):
    ordered = iter(ORDERED)
    gaps = st.sampled_from([" ", " und ", ", dann ", ". Es ist "])
    text = "".join((next(ordered) if span in ORDERED else span) + data.draw(gaps) for span in spans)
    [(result, _)] = layer.translate([text], garbage_model(outputs))
    assert [span for span in spans if result.count(span) != 1] == []
    for first, second in [("%s", "%f"), ("<b>", "</b>"), ("<i>", "</i>")]:
        assert result.index(first) < result.index(second)
    for span in ["7000044419", "https://a.org/b?c=d", "ich@b.org"]:
        before, after = result.split(span)
        assert not before[-1:].isalnum() and not after[:1].isalnum()
