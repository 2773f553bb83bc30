"""Training pairs with markers in them, which teach a model where protected spans belong."""

import random
from collections import Counter

import regex

from modeling_synnat.data.association import partners
from modeling_synnat.text.markers import MARKERS
from modeling_synnat.text.numerals import UNIT_SYMBOL

# A marker stands for a whole quantity, with its sign, its unit's symbol or its ordinal ending.
_WORD = regex.compile(
    r"((?:(?<!\S)[-−+])?(?:\p{Sc} ?)?\d+(?:[.,:]\d+)*"
    rf"(?:(?: ?{UNIT_SYMBOL}|st|nd|rd|th)(?!\w)|(?<!\d{{4}})\.(?= \p{{L}}))?|\p{{L}}+)"
)
_NO_DIGIT = regex.compile(r"\D")
# Articles and pronouns are the commonest words, and no span ever stands for one.
_FUNCTION_WORDS = 100


def learn_word_pairs(sources: list[str], targets: list[str]) -> dict[str, str]:
    """Source words that nearly always get one translation."""
    ids: dict[str, int] = {}
    source_ids, target_ids = (
        [[ids.setdefault(word, len(ids)) for word in _WORD.findall(text)] for text in side]
        for side in (sources, targets)
    )
    counts = Counter(word for sentence in source_ids for word in sentence)
    common = {word for word, _ in counts.most_common(min(_FUNCTION_WORDS, len(counts) // 10))}
    words = list(ids)
    return {
        words[word]: words[others[scores.argmax()]]
        for word, others, scores in partners(source_ids, target_ids, len(ids))
        if counts[word] >= 3 and word not in common and scores.max(initial=0) >= 0.5
    }


def add_markers(source: str, target: str, word_pairs: dict[str, str], rng: random.Random) -> tuple[str, str]:
    """The pair with markers in the same places of both sides: for or after words, or at an end."""
    sides = [_WORD.split(source), _WORD.split(target)]  # Words sit at the odd indices.
    keys = [[_NO_DIGIT.sub("", piece) or piece for piece in side] for side in sides]  # 1.500 is 1,500.
    anchors = []
    for index, word in list(enumerate(keys[0]))[1::2]:
        other = word if word in keys[1] and not word.islower() else word_pairs.get(word)
        if other is not None and keys[0].count(word) == 1 and keys[1].count(other) == 1:
            # Spans mostly stand for numbers, names and nouns.
            weight = 8 if word[0].isdigit() else 4 if word[0].isupper() and index > 1 else 1
            anchors.append((rng.random() / weight, index, keys[1].index(other)))
    chosen = sorted(anchors)[: rng.choice([1, 1, 2, 2, 3, 4])]
    # Numbering mostly starts at the first marker, as it does at translation time.
    first = rng.choice([0, 0, rng.randrange(len(MARKERS))])
    markers = iter(MARKERS[first:] + MARKERS[:first])
    for _, *places in sorted(chosen, key=lambda anchor: anchor[1]):
        form, marker = rng.choices(["{marker}", "{word} {marker}"], [9, 1])[0], next(markers)
        for side, place in zip(sides, places, strict=True):
            side[place] = form.format(marker=marker, word=side[place])
    source, target = map("".join, sides)
    if not chosen or (len(chosen) < 4 and rng.random() < 0.1):
        marker, next_sentence = next(markers), rng.random() < 0.5
        source, target = (
            f"{text} {marker}"
            if next_sentence or text[-1] not in ".!?"
            else f"{text[:-1]} {marker}{text[-1]}"
            for text in (source, target)
        )
    return source, target
