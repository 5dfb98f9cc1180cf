"""Dealing the cases of rows with frequencies into random hands, such as folds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trees.counting.kernels.threads import MIN_STEPS, over_items

_NUMBERS_AT_ONCE = 1 << 20


class Deal:
    """Each case goes to a hand by itself, or a table of counts would lose whole cells.

    A row with few cases has each of them listed, and a row with many has a count for each hand, so that
    neither takes more time or memory than there are hands.
    """

    def __init__(
        self, frequencies: NDArray[np.float64], shares: Sequence[float], random: np.random.Generator
    ) -> None:
        sizes, self._n_rows = frequencies.astype(np.int64), len(frequencies)
        is_many = sizes > len(shares)
        rows = np.arange(len(sizes), dtype=np.min_scalar_type(len(sizes))).repeat(np.where(is_many, 0, sizes))
        random.shuffle(rows)
        self._listed = np.split(rows, random.multinomial(len(rows), shares).cumsum()[:-1])
        self._many = np.flatnonzero(is_many)
        pieces = np.array_split(sizes[is_many], 1 + len(self._many) * len(shares) // _NUMBERS_AT_ONCE)

        def counted(job: tuple[NDArray[np.int64], np.random.Generator]) -> NDArray[np.int64]:
            counts = job[1].multinomial(job[0], shares).T
            return counts.astype(np.min_scalar_type(counts.max(initial=0)), "C")

        jobs = zip(pieces, random.spawn(len(pieces)), strict=True)
        self._counts = np.hstack(over_items(counted, jobs, MIN_STEPS * (len(pieces) - 1)))

    def hand(self, number: int) -> NDArray[np.int64]:
        """How many of each row's cases it holds."""
        counts = np.bincount(self._listed[number], minlength=self._n_rows)
        counts[self._many] = self._counts[number]
        return counts
