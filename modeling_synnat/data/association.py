"""Which items of the source go with which items of the target, by counting the pairs they share."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

Sentences = Sequence[Sequence[int] | np.ndarray]

# Source items at a time: all counts at once would take gigabytes.
_BLOCK = 64


def partners(
    sources: Sentences, targets: Sentences, size: int
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each source id below `size` that occurs, the target ids it occurs with, and their Dice coefficients.

    A coefficient is 1 where two ids always occur together.
    """
    source, target = _presence(sources, size).T.tocsr(), _presence(targets, size)
    source_counts, target_counts = source.sum(1), target.sum(0)
    occurring = np.flatnonzero(source_counts)
    for start in range(0, len(occurring), _BLOCK):
        items = occurring[start : start + _BLOCK]
        shared = source[items] @ target
        for item, begin, end in zip(items.tolist(), shared.indptr, shared.indptr[1:], strict=False):
            others = shared.indices[begin:end]
            yield item, others, 2 * shared.data[begin:end] / (source_counts[item] + target_counts[others])


def _presence(sentences: Sentences, size: int) -> sparse.csr_array:
    columns = np.concatenate([np.asarray(sentence, np.int32) for sentence in sentences])
    starts = np.cumsum([0, *map(len, sentences)])
    matrix = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(sentences), size))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix
