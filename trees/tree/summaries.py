"""The summaries of many nodes, as arrays."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.tree.summary import Summary


class Summaries(NamedTuple):
    """Many summaries as one array, to rank and to total."""

    table: NDArray[np.float64]  # a row for each: n, mean, sd, effective, and then the counts

    @staticmethod
    def of(summaries: Iterable[Summary]) -> "Summaries":
        return Summaries(np.array([(s.n, s.mean, s.sd, s.effective, *s.counts) for s in summaries], float))

    def at(self, position: int) -> Summary:
        n, mean, sd, effective, *counts = self.table[position].tolist()
        return Summary(n, tuple(counts), mean, sd, effective)

    @property
    def n(self) -> NDArray[np.float64]:
        return self.table[:, 0]

    @property
    def effective(self) -> NDArray[np.float64]:
        return self.table[:, 3]

    @property
    def counts(self) -> NDArray[np.float64]:
        return self.table[:, 4:]

    def hits(self, focus: int | None) -> NDArray[np.float64]:
        """The rows of the class `focus` or, without one, a scale target's sums."""
        return self.table[:, 1] * self.n if focus is None else self.counts[:, focus]

    def responses(self, focus: int | None) -> NDArray[np.float64]:
        """The means, or that class's rates, rounded so that the noise of summed weights ranks none."""
        if focus is None:
            return self.table[:, 1]
        return (self.counts[:, focus] / np.where(self.n, self.n, 1)).round(12)
