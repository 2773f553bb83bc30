"""The bundled model, as a user gets it."""

from pathlib import Path

import pytest
from transformers import AutoModel, AutoTokenizer, Seq2SeqTrainer, Seq2SeqTrainingArguments

from modeling_synnat import DEFAULT_MODEL, Translator
from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.evaluation.scores import bleu

# Written for this test by a model, before the bundled model's output was seen.
PAIRS = [
    ("Mein Bruder wohnt in einer kleinen Stadt am Meer.", "My brother lives in a small town by the sea."),
    ("Kannst du mir morgen beim Umzug helfen?", "Can you help me move tomorrow?"),
    ("Ich habe meinen Schlüssel im Büro vergessen.", "I forgot my key at the office."),
    ("Der Zug kommt heute zehn Minuten später.", "The train is ten minutes late today."),
    ("Wir haben den ganzen Abend über Musik gesprochen.", "We talked about music all evening."),
    ("Sie weiß nicht, warum er so wütend ist.", "She doesn't know why he is so angry."),
    ("Die Kinder spielen im Garten mit dem Hund.", "The children are playing with the dog in the garden."),
    ("Wenn es regnet, bleiben wir zu Hause.", "If it rains, we'll stay at home."),
    ("Dieses Buch ist viel besser als der Film.", "This book is much better than the movie."),
    ("Ich möchte ein Zimmer für zwei Nächte reservieren.", "I'd like to reserve a room for two nights."),
    ("Hast du schon mit deinem Arzt gesprochen?", "Have you talked to your doctor yet?"),
    ("Niemand hat mir gesagt, dass der Laden geschlossen ist.", "Nobody told me that the store was closed."),
    ("Er trinkt jeden Morgen zwei Tassen Kaffee.", "He drinks two cups of coffee every morning."),
    ("Bitte mach das Fenster zu, mir ist kalt.", "Please close the window, I'm cold."),
    ("Unsere Nachbarn haben ein neues Auto gekauft.", "Our neighbors bought a new car."),
    ("Wie lange dauert es, zum Flughafen zu fahren?", "How long does it take to drive to the airport?"),
    ("Ich bin zu müde, um heute noch zu kochen.", "I'm too tired to cook today."),
    ("Das war der schönste Tag meines Lebens.", "That was the best day of my life."),
    ("Sie hat ihrer Mutter einen langen Brief geschrieben.", "She wrote her mother a long letter."),
    ("Wir müssen diese Frage bis Freitag beantworten.", "We have to answer this question by Friday."),
]
SOURCES, REFERENCES = map(list, zip(*PAIRS, strict=True))


@pytest.mark.parametrize("engine", ["onnx", "torch"])
def test_it_keeps_its_score(engine):
    assert bleu(Translator(engine=engine).translate(SOURCES), REFERENCES) > 68  # It scores 72.


def test_it_is_small_and_plain_and_brings_its_graph():
    files = [path for path in Path(DEFAULT_MODEL).iterdir() if path.is_file()]
    assert sum(path.stat().st_size for path in files if path.suffix != ".py") <= 25 * 2**20
    assert not any(path.is_symlink() for path in files)
    assert [path for path in files if path.suffix == ".onnx"] == [StudentCheckpoint(DEFAULT_MODEL).own_graph]


def test_a_copy_by_the_trainer_translates_as_it_does(tmp_path):
    """The copy is exported afresh, so this also holds the shipped graph to today's code."""
    model, tokenizer = AutoModel.from_pretrained(DEFAULT_MODEL), AutoTokenizer.from_pretrained(DEFAULT_MODEL)
    Seq2SeqTrainer(
        model, Seq2SeqTrainingArguments(tmp_path, use_cpu=True), processing_class=tokenizer
    ).save_model()
    # Backwards they are nonsense, where any difference shows. Capitals need the spellings, and marks the lexicon.
    texts = [*SOURCES, *(" ".join(text.split()[::-1]) for text in SOURCES), *map(str.upper, SOURCES)]
    texts += ["{} <b>{}</b> {}".format(*text.split(maxsplit=2)) for text in SOURCES]
    assert Translator(tmp_path, engine="onnx").translate(texts) == Translator(engine="onnx").translate(texts)
