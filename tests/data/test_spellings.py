from modeling_synnat.data.spellings import learn_spellings


def test_the_usual_spelling_within_a_sentence_wins():
    sentences = ["Die Straße ist gesperrt"] * 4 + ["Gesperrt ist die STRASSE"] * 3 + ["Ein Einzelfall"]
    assert (
        learn_spellings(sentences, inherited=["Gesperrt", "Tor"]).decode() == '"Straße Tor die gesperrt ist"'
    )
