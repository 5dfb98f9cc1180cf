"""What a sample's cells say about the number of cells in the full data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def expected_cells(sizes: NDArray[Any], share: float) -> float:
    """The non-empty cells to expect, from their `sizes` in a random `share` of the cases.

    Chao's estimate of the cells not yet seen, from those seen once and twice, is a lower bound and is
    raised by half. The rest of the cases are expected to find part of them.
    """
    once, twice, n_cases = np.count_nonzero(sizes == 1), np.count_nonzero(sizes == 2), float(sizes.sum())
    n_seen = int(np.count_nonzero(sizes))
    if not once:
        return n_seen
    unseen = 1.5 * once * (once - 1) / (2 * (twice + 1)) + once / 2
    missed = (1 - once / (n_cases * unseen + once)) ** (n_cases * (1 / share - 1))
    return float(n_seen + unseen * (1 - missed))
