"""Glancing (Qian et al. 2021): the worse the first guess, the more of the target the decoder is shown."""

from torch import Tensor


def choose_revealed(guess: Tensor, reference: Tensor, mask: Tensor, ratio: float, draw: Tensor) -> Tensor:
    """True on floor(ratio * wrong positions) positions a sentence. All arguments are (batch, slots).

    Any real position may be revealed, right or wrong: those with the lowest uniform `draw` are.
    """
    count = (((guess != reference) & mask).sum(1, keepdim=True) * ratio).long()
    return draw.masked_fill(~mask, 2.0).argsort(1).argsort(1) < count
