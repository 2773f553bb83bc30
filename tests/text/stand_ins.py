"""Layers around scripted models. In these tests ⓪, ① ... spell the markers."""

import string

from modeling_synnat.text.layer import TextLayer
from modeling_synnat.text.markers import MARKERS

ALPHABET = string.ascii_letters + string.digits + "äöüÄÖÜßé.,;:!?-'\"()%€„“"
SHOW, HIDE = str.maketrans(MARKERS, "⓪①②③④⑤⑥⑦"), str.maketrans("⓪①②③④⑤⑥⑦", MARKERS)


class TinyLexicon:
    def __init__(self, **translations):
        self.table = {word: dict.fromkeys(others.split(), 0.5) for word, others in translations.items()}

    def translations(self, word):
        return self.table.get(word, {})

    def is_target_word(self, word):
        return any(word in row for row in self.table.values())


def make_layer(source="de", target="en", max_tokens=20, **options):
    return TextLayer(
        source,
        target,
        alphabet=ALPHABET,
        max_tokens=max_tokens,
        count_tokens=lambda text: len(text.split()),
        **options,
    )


LAYER, BACK = make_layer(), make_layer("en", "de")
# With one marker and no rules, and for a model that never learnt markers.
LAYERS = [LAYER, make_layer(None, None, 2, markers=MARKERS[:1]), make_layer("en", "de", markers="")]


def checked(text, answers=None, layer=LAYER):
    """Return the segments that the model saw, and the result. It copies what `answers` does not list."""
    seen = []

    def model(segments):
        shown = [segment.translate(SHOW) for segment in segments]
        seen.extend(shown)
        return [(answers or {}).get(segment, segment).translate(HIDE) for segment in shown]

    [result] = layer.translate([text], model)
    return seen, result


def run(text, answers=None, layer=LAYER):
    seen, result = checked(text, answers, layer)
    return seen, result.text


def garbage_model(outputs):
    return lambda segments: [outputs[index % len(outputs)].translate(HIDE) for index in range(len(segments))]


def answer(text, output, layer=LAYER):
    """The result with a model that says `output`, whatever it is shown."""
    return layer.translate([text], garbage_model([output]))[0].text
