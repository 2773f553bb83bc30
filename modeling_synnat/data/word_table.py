"""Learning which words translate which, by IBM Model 1 (Brown et al. 1993) in both directions."""

from collections.abc import Sequence

import numpy as np

from modeling_synnat.text.lexicon import word_forms

_ROUNDS = 5
# Pairs of a source and a target word in one sentence. Each takes about 80 bytes while learning.
_MAX_LINKS = 12_000_000
_MAX_WORDS = 25_000
_MIN_COUNT, _MIN_STRENGTH = 2, 0.03


def learn_word_table(sources: Sequence[str], targets: Sequence[str]) -> dict[str, dict[str, float]]:
    """The commonest source words, each with its target words and their strengths, strongest first.

    A strength is the geometric mean of the two directions' probabilities. A large corpus is sampled.
    """
    vocabularies: tuple[dict[str, int], dict[str, int]] = ({}, {})
    sides: tuple[list[list[int]], list[list[int]]] = ([], [])
    links = 0
    for index in np.random.default_rng(0).permutation(len(sources)).tolist():
        for text, ids, side in zip((sources[index], targets[index]), vocabularies, sides, strict=True):
            # Every sentence also holds the empty word, id 0, which stands for what has no counterpart.
            side.append([ids.setdefault(word, len(ids)) for word in ["", *word_forms(text)]])
        if (links := links + len(sides[0][-1]) * len(sides[1][-1])) > _MAX_LINKS:
            break
    source_words, target_words = map(list, vocabularies)
    source_ids, target_ids = map(np.concatenate, sides)
    source_places, target_places = _all_links(*(np.array(list(map(len, side))) for side in sides))
    pairs, pair_of_link = np.unique(
        source_ids[source_places] * len(target_words) + target_ids[target_places], return_inverse=True
    )
    source, target = np.divmod(pairs, len(target_words))
    strength = np.sqrt(
        _probabilities(pair_of_link, source, target_places)
        * _probabilities(pair_of_link, target, source_places)
    )

    counts = np.bincount(source_ids)
    is_common = counts >= max(_MIN_COUNT, np.sort(counts)[-_MAX_WORDS:][0])
    kept = np.flatnonzero((strength >= _MIN_STRENGTH) & is_common[source] & (source > 0) & (target > 0))
    table: dict[str, dict[str, float]] = {}
    for pair in kept[np.argsort(-strength[kept], kind="stable")].tolist():
        table.setdefault(source_words[source[pair]], {})[target_words[target[pair]]] = float(strength[pair])
    return table


def _all_links(source_lengths: np.ndarray, target_lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each source word and each target word of its sentence, their places in the corpus."""
    partners = np.repeat(target_lengths, source_lengths)
    first_partner = np.repeat(np.cumsum(target_lengths) - target_lengths, source_lengths)
    first_link = np.cumsum(partners) - partners
    source_places = np.repeat(np.arange(len(partners)), partners)
    return source_places, np.arange(len(source_places)) + (first_partner - first_link)[source_places]


def _probabilities(pair_of_link: np.ndarray, given: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each pair, the probability of its other word given `given`. `places` are the other words'."""
    probability = np.ones(len(given))
    for _ in range(_ROUNDS):
        share = probability[pair_of_link]
        share /= np.bincount(places, share)[places]
        counts = np.bincount(pair_of_link, share)
        # Without the added count, a rare word would claim every word that it was ever seen with.
        probability = counts / (np.bincount(given, counts) + 1)[given]
    return probability
