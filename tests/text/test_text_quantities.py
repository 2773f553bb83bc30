"""Quantities and abbreviations, in both directions."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_ins import BACK, LAYER, answer, checked, garbage_model, make_layer, run


def written(text, layer):
    """What the layer itself writes, with a model that carries markers and nothing else."""

    def model(segments):
        return [" ".join(["word", *re.findall("[\ue000-\ue007]", segment)]) for segment in segments]

    return layer.translate([text], model)[0].text.partition(" ")[2]


@pytest.mark.parametrize(
    ("german", "english"),
    [
        ("1.500", "1,500"),
        ("1,250 kg", "1.250 kg"),
        ("1.234.567,89 €", "1,234,567.89 €"),
        ("12 345,6", "12 345.6"),
        ("1,5–2,5 km/h", "1.5–2.5 km/h"),
        ("-0,5 °C", "-0.5 °C"),
        ("– 5 Grad", "– 5 degrees"),
        ("30 Meilen", "30 miles"),
        ("1 Kilometer", "1 kilometer"),
        ("2,5 Milliarden Dollar", "2.5 billion dollars"),
        ("3 Billionen", "3 trillion"),
        ("1980er", "1980s"),
        ("3. April 2025", "April 3, 2025"),
        ("2. Mai", "May 2"),
        *[
            (same, same)
            for same in ["500 mg", "20 $", "$20", "7000044419", "007", "192.168.100.200", "1.2.3"]
        ],
        *[(same, same) for same in ["2025-04-03", "+49 30 123 45 67", "21:19", "2:1", "1,2,3"]],
    ],
)
def test_a_quantity_is_written_for_the_target(german, english):
    assert written(f"gut {german}", LAYER) == english
    assert written(f"good {english}", BACK) == german


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Version 1.500", "1.500"),
        ("Kapitel 3.4.2025", "3.4.2025"),
        ("am 03.04.2025", "April 3, 2025"),
        ("am 31.12.99", "December 31, '99"),
        ("am 3.4.", "April 3"),
        ("am 31.02.2025", "31.02.2025"),
        ("am dritten Mai", "May 3"),
        ("gut achtundzwanzig", "28"),
        ("gut zweitausendvierhundertelf", "2411"),
        ("gut neunzehnhundertvierundachtzig", "1984"),
        ("gut zweieinhalb", "2.5"),
        ("gut eine Milliarde", "1 billion"),
        ("gut zwölf", "twelve"),
        ("um halb acht", "7:30"),
        ("um halb eins", "12:30"),
        ("um fünf nach halb 11", "10:35"),
        ("um Viertel vor neun", "8:45"),
        ("um dreiviertel acht", "7:45"),
        ("um 21 Uhr", "21:00"),
        ("um 9.30 Uhr", "9:30"),
        ("um acht Uhr zwanzig", "8:20"),
        ("von 9-17 Uhr", "9:00–17:00"),
        *[(f"im {n[:-2]}. Stock", n) for n in ["1st", "2nd", "3rd", "11th", "22nd", "113th"]],
        ("im einundzwanzigsten Stock", "21st"),
        ("gut z.B. Tee", "for example"),
        ("gut ca. Tee", "about"),
    ],
)
def test_german_forms(text, expected):
    assert written(text, LAYER).removesuffix(".") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("version 2.5", "2.5"),
        ("Python 3.11", "3.11"),
        ("About 3.11", "3,11"),
        ("on 12/31/2025", "31. Dezember 2025"),
        ("on 31/12/2025", "31. Dezember 2025"),
        ("on the 2nd of May", "2. Mai"),
        ("good twenty-eight", "28"),
        ("good three hundred and twenty", "320"),
        ("in nineteen eighty-four", "1984"),
        ("good a million", "1 Million"),
        ("good 30 kilometres", "30 Kilometer"),
        ("at half past seven", "7:30 Uhr"),
        ("at a quarter to nine", "8:45 Uhr"),
        ("at 9 p.m. sharp", "21:00 Uhr"),
        ("at 12:15 am", "0:15 Uhr"),
        ("the 22nd floor", "22."),
        ("the twenty-third floor", "23."),
        ("good e.g. tea", "zum Beispiel"),
    ],
)
def test_english_forms(text, expected):
    assert written(text, BACK) == expected


@pytest.mark.parametrize(
    ("layer", "text"),
    [
        (LAYER, "Gib gut acht!"),
        (LAYER, "Ein Mann achtet die Nacht."),
        (LAYER, "Die Elf hat mehrere tausend Fans."),
        (BACK, "Wait a second for no one."),
    ],
)
def test_words_that_only_look_like_numbers_are_left_to_the_model(layer, text):
    assert checked(text, {text: "Xyz."}, layer) == ([text], ("Xyz.", False))


def test_a_date_that_can_be_read_both_ways_is_a_guess_unless_the_region_decides():
    assert checked("03/04/2025", layer=BACK)[1] == ("4. März 2025", True)
    assert checked("03/04/2025", layer=make_layer("en-GB", "de"))[1] == ("3. April 2025", False)


def test_other_languages_get_cldrs_separators_and_keep_their_digits():
    assert run("It weighs 1,250.5 kg.", layer=make_layer("en", "ro"))[1] == "It weighs 1.250,5 kg."
    assert run("It weighs 1,250.5 kg.", layer=make_layer(None, None))[1] == "It weighs 1,250.5 kg."


@pytest.mark.parametrize(
    ("text", "output"),
    [
        ("Sie ist achtundzwanzig.", "She is twenty-eight."),
        ("Ich sah die zwei.", "I saw both."),
        ("Er kommt um 21 Uhr.", "He comes at 9 p.m."),
        ("Er kommt um acht.", "He comes at eight o'clock."),
        ("Es sind 30 Kilometer.", "It is 30 kilometres."),
        ("Es war in den achtziger Jahren.", "It was in the 1980s."),
    ],
)
def test_the_models_own_right_wording_stays(text, output):
    assert checked(text, {text: output}) == ([text], (output, False))


@pytest.mark.parametrize(
    ("text", "output", "expected"),
    [
        ("Sie ist achtundzwanzig.", "She is twenty-five.", "She is 28."),
        ("Es sind 30 Kilometer.", "It is 30 miles.", "It is 30 kilometers."),
        ("Es sind 30 km.", "It is ⓪ miles.", "It is 30 km."),
        ("Es kostet 20 €.", "It costs $⓪1.", "It costs 20 €."),
        ("Er kommt um 21 Uhr.", "He comes at 9 a.m. today.", "He comes at 21:00 today."),
        ("Er wohnt im 2. Stock.", "He lives on the 2th floor.", "He lives on the 2nd floor."),
        ("Es ist spät.", "It is 42 late.", "It is late."),
    ],
)
def test_a_wrong_or_invented_quantity_never_comes_out(text, output, expected):
    assert answer(text, output) == expected


UNITS = {" km": " km", " mg": " mg", " $": " $", "%": "%", " Euro": " euros", " Meilen": " miles", "": ""}
noise = st.lists(st.sampled_from(["far", "⓪", "①", "7", "30 miles", "$5", "47", "1,000", "."]), max_size=6)


@settings(max_examples=200)
@given(
    st.lists(
        st.tuples(st.integers(2, 10**7), st.sampled_from(["", ".5", ".250"]), st.sampled_from(list(UNITS))),
        min_size=1,
        max_size=4,
    ),
    st.lists(noise.map(lambda words: " so ".join(["Well", *words])), min_size=1),
    st.booleans(),
    st.booleans(),
)
def test_every_quantity_keeps_its_value_and_unit(quantities, outputs, from_german, has_markers):
    english = [f"{whole:,}{decimals}{UNITS[unit]}" for whole, decimals, unit in quantities]
    german = [
        f"{whole:,}{decimals}".translate(str.maketrans(",.", ".,")) + unit
        for whole, decimals, unit in quantities
    ]
    sources, targets = (german, english) if from_german else (english, german)
    layer = make_layer(
        *(("de", "en") if from_german else ("en", "de")), **({} if has_markers else {"markers": ""})
    )
    [(result, _)] = layer.translate(["xyz " + " xyz ".join(sources)], garbage_model(outputs))
    numbers = re.compile(r"\d+(?:[.,]\d+)*")
    assert sorted(numbers.findall(result)) == sorted(numbers.findall(" ".join(targets)))
    assert all(target in result for target in targets)
