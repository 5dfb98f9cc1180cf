"""Rows counted by the leaves of two trees at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Crossed(NamedTuple):
    """Just the pairs of leaves that share rows, in order. Of two large trees, nearly all pairs share none."""

    lefts: NDArray[np.int64]  # positions among the first tree's leaves
    rights: NDArray[np.int64]
    totals: NDArray[np.float64]  # each pair's row of a count table
