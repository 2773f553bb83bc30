from modeling_synnat.data.spellings import load_spellings, save_spellings


def test_the_usual_spelling_within_a_sentence_wins(tmp_path):
    sentences = ["Die Straße ist gesperrt"] * 4 + ["Gesperrt ist die STRASSE"] * 3 + ["Ein Einzelfall"]
    save_spellings(sentences, tmp_path, inherited=["Gesperrt", "Tor"])
    assert load_spellings(tmp_path) == ["Straße", "Tor", "die", "gesperrt", "ist"]
