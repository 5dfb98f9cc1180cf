"""How closely a sample's distribution follows the full data's."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Distribution(NamedTuple):
    """One column's shares, by slot."""

    full: NDArray[np.float64]
    sample: NDArray[np.float64]  # weighted
    simple: NDArray[np.float64]  # in a simple random sample of the same size

    @classmethod
    def of_totals(cls, *totals: NDArray[np.float64]) -> Self:
        return cls(*(each / each.sum() for each in totals))

    @property
    def sample_distance(self) -> float:
        return distance(self.sample, self.full)

    @property
    def simple_distance(self) -> float:
        return distance(self.simple, self.full)


def distance(one: NDArray[np.float64], other: NDArray[np.float64]) -> float:
    """Total variation: the share of the rows that would have to change slot for the two to agree."""
    # Rounded, so that the noise of summed weights does not hide an exact match.
    return round(float(np.abs(one - other).sum() / 2), 10)


def possible_cells(columns: Iterable[NDArray[np.float64]]) -> int:
    """The combinations of the slots that have rows, given each column's totals by slot."""
    return math.prod(int(np.count_nonzero(totals)) for totals in columns)
