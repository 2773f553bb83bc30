"""Grouping sentences of like length, so that little of a batch is padding."""

from collections.abc import Sequence
from itertools import chain

import numpy as np


def length_batches(
    lengths: Sequence[int], max_tokens: int, max_size: int | None = None, *, equal: bool = False
) -> list[list[int]]:
    """Indices into `lengths`, shortest first, in batches of at most `max_tokens`, padding included.

    A sentence over the budget gets a batch to itself. With `equal`, a batch holds one length only.
    """
    batches: list[list[int]] = []
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[index]
        if (
            not batch
            or length * (len(batch) + 1) > max_tokens
            or len(batch) == max_size
            or (equal and length != lengths[batch[0]])
        ):
            batch = []
            batches.append(batch)
        batch.append(index)
    return batches


def pad(rows: Sequence[Sequence[int]], value: int, width: int | None = None) -> np.ndarray:
    """Right-pads `rows` into an int64 matrix."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    matrix = np.full((len(rows), width or lengths.max()), value, np.int64)
    matrix[np.arange(matrix.shape[1]) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int64)
    return matrix
