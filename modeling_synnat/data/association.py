"""Which items of the source go with which items of the target, by counting the pairs they share."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse


def dice(sources: Sequence[Iterable[int]], targets: Sequence[Iterable[int]], size: int) -> sparse.csr_array:
    """Dice coefficients of ids below `size`: 1 where two ids always occur together, absent where never."""
    source, target = _presence(sources, size), _presence(targets, size)
    shared = (source.T @ target).tocoo()
    shared.data = 2 * shared.data / (source.sum(0)[shared.row] + target.sum(0)[shared.col])
    return shared.tocsr()


def _presence(sentences: Sequence[Iterable[int]], size: int) -> sparse.csr_array:
    distinct = [set(sentence) for sentence in sentences]
    columns = np.fromiter((item for items in distinct for item in items), np.int32)
    starts = np.cumsum([0, *map(len, distinct)])
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(distinct), size))
