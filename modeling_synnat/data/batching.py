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


def pair_batches(lengths: Sequence[tuple[int, int]], max_tokens: int) -> list[list[int]]:
    """Indices of (source, target) lengths in batches of at most `max_tokens` on either side, padding included.

    Sources come first in the order, since most of a model's work is at their length.
    """
    batches: list[list[int]] = []
    longest = 0
    # Targets rise and fall in turns, so that they are also alike where the source length changes.
    for index in sorted(
        range(len(lengths)), key=lambda i: (lengths[i][0], (-1) ** lengths[i][0] * lengths[i][1])
    ):
        longest = max(longest, *lengths[index])
        if not batches or longest * (len(batches[-1]) + 1) > max_tokens:
            batches.append([])
            longest = max(lengths[index])
        batches[-1].append(index)
    return batches


def pad(rows: Sequence[Sequence[int]], value: int, width: int | None = None) -> np.ndarray:
    """Right-pads `rows` into an int64 matrix."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    matrix = np.full((len(rows), width or lengths.max()), value, np.int64)
    matrix[np.arange(matrix.shape[1]) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int64)
    return matrix
