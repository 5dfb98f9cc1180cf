"""The cases in a table's rows, and assigning them to folds for validation."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from trees.sources.population import Part
from trees.sources.selection import check_weights


class Cases:
    """The rows that take part, and the number of cases in each.

    `used` is None if all rows are. `frequencies` is None if each is one case, and 0 in rows not used.
    """

    def __init__(
        self, n_rows: int, used: NDArray[np.bool_] | None, frequencies: NDArray[np.float64] | None
    ) -> None:
        self.n_rows, self.used = n_rows, used
        self.frequencies = (
            frequencies if frequencies is None or used is None else np.where(used, frequencies, 0.0)
        )

    @cached_property
    def count(self) -> float:
        if self.frequencies is not None:
            return float(self.frequencies.sum())
        return self.n_rows if self.used is None else int(np.count_nonzero(self.used))

    def with_mean_one(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        weights = weights if self.used is None else np.where(self.used, weights, 0.0)
        most = float(weights.max())
        check_weights(float(weights.min(where=weights > 0, initial=most)), most)
        weights = weights / most  # first, or their sum might overflow
        total = (weights if self.frequencies is None else weights * self.frequencies).sum()
        return weights * float(self.count / total)


class FoldAssigner:
    """Assigns cases to folds at random. It remembers the last assignment, which every fold asks for twice."""

    def __init__(self) -> None:
        self._last: tuple[object, NDArray[np.int8]] = (None, np.empty(0, np.int8))

    def part_of(self, cases: Cases, part: Part) -> Cases:
        # A stream of its own, so that the test rows have nothing to do with the sample's.
        random = np.random.default_rng([part.seed, 1])
        if cases.frequencies is not None:
            # A row's cases are assigned singly, or a table of counts would lose whole cells.
            by_fold = random.multinomial(cases.frequencies.astype(np.int64), part.shares)
            frequencies = by_fold[:, part.folds].sum(axis=1).astype(float)
            return Cases(cases.n_rows, frequencies > 0, frequencies)
        if self._last[0] != (key := (part.shares, part.seed, cases.count)):
            sizes = np.diff(np.round(np.cumsum([0, *part.shares]) * cases.count)).astype(np.int64)
            self._last = (key, random.permutation(np.arange(len(sizes), dtype=np.int8).repeat(sizes)))
        chosen = np.isin(self._last[1], part.folds)
        if cases.used is None:
            return Cases(cases.n_rows, chosen, None)
        used = cases.used.copy()
        used[cases.used] = chosen
        return Cases(cases.n_rows, used, None)
