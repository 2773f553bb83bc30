"""The kinds of input that break other translators, through the bundled model on the default engine."""

import re

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from modeling_synnat import DEFAULT_MODEL, SynNATConfig, SynNATModel, Translator


@pytest.fixture(scope="module")
def translator():
    return Translator(threads=1)


def test_several_sentences_stay_on_their_line(translator):
    sentences = ["Der Zug fällt aus.", "Wir nehmen den Bus.", "Kommst du mit?"]
    result = translator.translate("\t" + " ".join(sentences))
    assert result == "\t" + " ".join(translator.translate(sentences))
    assert re.search(r"train.*\. .*bus.*\. .*\?", result)


def test_ordinals_and_abbreviations_end_no_sentence(translator, monkeypatch):
    calls, model = [], translator.translate_sentences
    monkeypatch.setattr(translator, "translate_sentences", lambda texts: calls.append(texts) or model(texts))
    result = translator.translate(
        "Dr. Beispiel öffnet am 14. Oktober im 2. Stock, z. B. für Kinder. Danach ist zu."
    )
    assert len(calls[0]) == 2 and calls[0][1] == "Danach ist zu."
    assert "14" in result and "October" in result


@pytest.mark.parametrize("text", ["", "   ", "***", "31"])
def test_nothing_to_translate_is_copied(translator, text):
    assert translator.translate(text) == text


@pytest.mark.parametrize(
    ("text", "kept", "translated"),
    [
        ("Das Buch 7000044419 kostet 1.100.222 Euro.", ["7000044419", "1,100,222"], "book"),
        ("Der Kuchen ist fertig 🎂 Bring Teller mit 👍🏽", ["🎂", "👍🏽"], "cake"),
        ("Hier stehen 東京 und Łódź.", ["東京", "Łódź"], "and"),
        (
            "Für {kunde} liegen <b>%1$d</b> Pakete in {{lager.ort}} bereit.",
            ["<b>%1$d</b>", "{{lager.ort}}"],
            "for {kunde}",
        ),
        (
            "Für {kunde} liegen <b>%1$d</b> Bücher in {{lager.ort}} bereit.",
            ["<b>%1$d</b>", "{{lager.ort}}"],
            "book",
        ),
        (
            "Der Plan steht unter https://example.org/haus?seite=22, Fragen an hilfe@example.org.",
            ["https://example.org/haus?seite=22", "hilfe@example.org"],
            "question",
        ),
        ("Das Wort </s> steht vor <pad>.", ["</s>", "<pad>"], "word"),
    ],
)
def test_spans_survive_and_the_rest_is_translated(translator, text, kept, translated):
    result = translator.translate(text)
    assert [result.count(span) for span in kept] == [1] * len(kept)
    assert sorted(kept, key=result.index) == kept
    assert translated in result.lower() and "<unk>" not in result


# What the model words freely is left to `.*`; what the layer guarantees is spelled out.
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ich trinke Kaffee (ohne Zucker).", r"I.* coffee \(without sugar\)\."),
        ("Das Buch heißt „Der alte Mann“.", r'The book.* "The [Oo]ld [Mm]an"\.'),
        ("Wirst du **nicht** kommen?", r".*\*\*(not|\w+n't)\*\*.* com\w+\?"),
        ("Das ist _nicht_ schwer.", r".* _(not|isn't)_ \w+\."),
        ("Bitte {file} nicht ändern.", r"Please (don't|do not) change \{file\}\."),
        ("Die Stadt ist 30 km entfernt.", r"The \w+ is 30 km away\."),
        ("Nimm 500 mg täglich.", r"Take 500 mg (daily|\w+ day)\."),
        ("Das kostet 20 $.", r"\w+ costs 20 \$\."),
        ("Das kostet 1.500 Euro.", r"\w+ costs 1,500 euros\."),
        ("Das wiegt 1,250 kg.", r"\w+ weighs 1\.250 kg\."),
        ("am 03.04.2025", "on April 3, 2025"),
        ("Sie ist achtundzwanzig Jahre alt.", r"She('s| is) (28|twenty-eight) years old\."),
        ("dreihundertzwanzig Euro", "(320|three hundred (and )?twenty) euros"),
        ("um halb acht", "at (7:30|half past seven)"),
        ("um halb 8", "at (7:30|half past seven)"),
        ("um 21 Uhr", r"at (21:00|9(:00)? p\.m\.)"),
        ("im 2. Stock", r"\w+ the (2nd|second) floor"),
        ("am 2. Mai", "on May 2"),
        ("Es sind – 5 Grad.", r"It('s| is) – 5 degrees\."),
        ("Das ist z. B. für Kinder.", r".*for example.*for (children|kids)\."),
        ("Bitte warten...", r"Please wait\.\.\."),
        ("- Kommst du? - Nein.", r"- Are you coming\? - No\."),
        ("Name: Tom", "Name: Tom"),
        ("| Name | Preis | Menge |", r"\| Name \| Price \| \w+ \|"),
        ("Name\tPreis\tMenge", r"Name\tPrice\t\w+"),
        ('Lies [den Text](docs/a.md "Titel") heute.', r'Read \[the text\]\(docs/a\.md "Titel"\) today\.'),
        ("Lies [den Text][ref] heute.", r"Read \[the text\]\[ref\] today\."),
        ("Öffne das PDF.", r"Open the PDF\."),
        ("PDF", "PDF"),
        ("Ich habe das Geld\nnicht genommen!", r"I (didn't|did not)\stake\s(the|that)\smoney[.!]"),
        ("I would like to cancel my order.", r"I would like to cancel my order\."),
    ],
)
def test_text_keeps_its_meaning(translator, text, expected):
    result = translator.translate(text)
    assert re.fullmatch(expected, result) and result.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Das Wetter ist sch&ouml;n.", "Das Wetter ist schön."),
        ("Ich habe&nbsp;Hunger.", "Ich habe Hunger."),
        ("Wie geht\\'s dir?", "Wie geht's dir?"),
    ],
)
def test_escapes_mean_what_the_plain_text_does(translator, text, plain):
    assert translator.translate(text) == translator.translate(plain)


def test_placeholders_that_would_have_to_change_places_are_a_guess(translator):
    swapped, in_order = translator.translate_checked(
        ["%d Äpfel hat %s gekauft.", "%s hat %d Bücher gekauft."]
    )
    assert swapped.guessed and re.match("%d apples .*%s", swapped.text)
    assert in_order == ("%s bought %d books.", False)


def test_the_lines_format_joins_nothing(translator):
    lines = ["Ich habe das Geld", "nicht genommen!"]
    assert translator.translate_document("\n".join(lines), "lines").split("\n") == translator.translate(lines)
    with pytest.raises(ValueError, match="format is 'rtf', but must be one of text, lines"):
        translator.translate_document("Hallo", "rtf")


@pytest.mark.parametrize("texts", [{"a": "Hallo"}, b"Hallo", ["Hallo", None]])
def test_what_is_no_text_is_refused(translator, texts):
    with pytest.raises(TypeError, match="iterable, of strings"):
        translator.translate(texts)


def test_the_model_moves_a_span_to_its_english_place(translator):
    assert re.fullmatch(r"I.* (saw|seen) \{name\}\.", translator.translate("Ich habe {name} gesehen."))


def test_a_sentence_longer_than_the_training_text_keeps_all_its_parts(translator):
    clauses = [
        "Tom kaufte am Morgen frisches Brot",
        "seine Schwester brachte Milch und Eier mit",
        "die Kinder deckten den Tisch im Garten",
        "der Hund schlief unter dem alten Baum",
        "und am Abend gingen alle zusammen ins Kino.",
    ]
    result = translator.translate(", ".join(clauses))
    assert all(word in result for word in ("bread", "milk", "table", "tree", "movies"))


def test_a_very_long_line_is_translated_whole(translator):
    result = translator.translate(" ".join(["und dann regnete es weiter"] * 400))
    assert "\n" not in result and "regnete" not in result and result.count("rain") >= 300


@pytest.mark.parametrize("engine", ["auto", "torch"])
def test_batch_neighbours_change_nothing(engine):
    translator, sentence = Translator(engine=engine), "Mein Bruder wohnt seit drei Jahren in Berlin."
    others = [f"Als wir {'sehr ' * n}spät nach Hause kamen, schliefen die Kinder schon." for n in range(29)]
    others += ["Mein Vater wohnt seit zwei Jahren in Berlin.", "Mein Freund wohnt seit vier Tagen in Berlin."]
    assert translator.translate([*others[:15], sentence, *others[15:]])[15] == translator.translate(sentence)


def test_an_intended_repeat_stays_and_none_is_added(translator):
    assert translator.translate("Das ist sehr, sehr weit.").count("very") == 2
    assert translator.translate("Das ist sehr weit.").count("very") == 1


def test_capitals_mean_what_the_ordinary_spelling_does(translator):
    assert (
        translator.translate("DIE STRASSE IST HEUTE GESPERRT")
        == translator.translate("Die Straße ist heute gesperrt").upper()
    )


def test_invisible_differences_change_nothing(translator):
    assert translator.translate("\ufeffDie Fahr\u00adrad\u00adtu\u0308r klemmt.").lstrip(
        "\ufeff"
    ) == translator.translate("Die Fahrradtür klemmt.")


def test_a_glossary_term_appears_once_and_nothing_else_changes(translator, tmp_path):
    (tmp_path / "terms.csv").write_text("Läufer;rotor\r\n", encoding="utf-8-sig")
    with_term, without = Translator(glossary=tmp_path / "terms.csv").translate(
        ["Der Läufer dreht sich zu langsam.", "Es regnet."]
    )
    assert with_term.count("rotor") == 1 and with_term.startswith("The rotor ") and "slow" in with_term
    assert without == translator.translate("Es regnet.")


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("untrained"), AutoTokenizer.from_pretrained(DEFAULT_MODEL)
    torch.manual_seed(0)
    shape = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.5}
    SynNATModel(
        SynNATConfig(vocab_size=len(tokenizer), pad_token_id=tokenizer.pad_token_id, **shape)
    ).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Translator(folder, engine="torch")


@given(st.lists(st.text(), max_size=5))
def test_lines_out_equal_lines_in(untrained, texts):
    assert [result.count("\n") for result in untrained.translate(texts)] == [
        text.count("\n") for text in texts
    ]


SPAN_FORMS = [
    "7000044{}19",
    "{{feld{}}}",
    "https://example.org/{}/x",
    "a{}@example.org",
    "<img id={}/>",
    "%{}$d",
]


@given(
    st.lists(
        st.tuples(st.sampled_from(SPAN_FORMS), st.sampled_from(["und", "Haus,", "geht. Er"])), max_size=25
    )
)
def test_every_span_survives_random_weights(untrained, parts):
    spans = [form.format(number) for number, (form, _) in enumerate(parts, 10)]
    result = untrained.translate(
        " ".join(f"{span} {word}" for span, (_, word) in zip(spans, parts, strict=True))
    )
    assert [result.count(span) for span in spans] == [1] * len(spans)
