"""Several corpora as one, each with a weight."""

from collections.abc import Sequence

import numpy as np
from datasets import Dataset, concatenate_datasets

from modeling_synnat.data.corpus import Corpus

MAX_WEIGHT = 1000


def check_weight(name: str, weight: object) -> None:
    if type(weight) not in (int, float) or not 0 < weight <= MAX_WEIGHT:  # type: ignore[operator]
        raise ValueError(f"The weight of {name} is {weight!r}, but must be above 0 and at most {MAX_WEIGHT}.")


def mix(corpus: Corpus, weights: Sequence[float] | None = None, max_pairs: int | None = None) -> Dataset:
    """An epoch's pairs. A weight of 2.5 takes each pair of its corpus twice, and a fixed half once more.

    `max_pairs` keeps only the first pairs, before any weight applies.
    """
    parts = [part.to_dataset() for part in corpus.parts()]
    pairs = concatenate_datasets(parts)
    ends = np.minimum(np.cumsum([0, *map(len, parts)]), max_pairs or len(pairs))
    if len(parts) == 1 and not weights:
        return pairs.select(range(ends[-1]))
    rng = np.random.default_rng(0)
    rows = [
        np.resize(start + rng.permutation(end - start), int(np.ceil(weight * (end - start))))
        for start, end, weight in zip(ends[:-1], ends[1:], weights or [1] * len(parts), strict=True)
    ]
    # A batch is made of neighbouring pairs, and should hold neither one corpus only nor a pair's copies.
    return pairs.select(rng.permutation(np.concatenate(rows)))
