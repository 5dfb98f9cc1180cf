"""The cases in a table's rows, and assigning them to folds for validation."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.counting.dealing import Deal
from trees.sources.selection import check_weights


@dataclass(frozen=True, eq=False)
class Cases:
    """The rows that take part, and the number of cases in each.

    `used` is None if all rows are. `frequencies` is None if each is one case, and 0 in rows not used.
    """

    n_rows: int
    used: NDArray[np.bool_] | None
    frequencies: NDArray[np.float64] | None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cases) and all(map(np.array_equal, self._arrays, other._arrays))

    @property
    def _arrays(self) -> tuple[Any, ...]:
        return self.n_rows, self.used, self.frequencies

    def among(self, rows: NDArray[np.bool_] | None) -> "Cases":
        """Those in these rows; None for all."""
        if rows is None:
            return self
        frequencies = None if self.frequencies is None else np.where(rows, self.frequencies, 0.0)
        return Cases(self.n_rows, rows if self.used is None else rows & self.used, frequencies)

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


class Folds:
    """Some cases, each assigned to a fold at random."""

    _in_fold: Callable[[int], NDArray[Any]]  # the cases of each row that are in a fold

    def __init__(self, cases: Cases, shares: tuple[float, ...], seed: int) -> None:
        self._cases, self._n_folds = cases, len(shares)
        # A stream of its own, so that the test rows have nothing to do with the sample's.
        random = np.random.default_rng([seed, 1])
        if cases.frequencies is not None:
            self._in_fold = Deal(cases.frequencies, shares, random).hand
            return
        sizes = np.diff(np.round(np.cumsum([0, *shares]) * cases.count)).astype(np.int64)
        folds = dealt = random.permutation(np.arange(len(sizes), dtype=np.int8).repeat(sizes))
        if cases.used is not None:
            folds = np.full(cases.n_rows, -1, np.int8)
            folds[cases.used] = dealt
        self._in_fold = lambda fold: folds == fold

    def part(self, chosen: Collection[int]) -> Cases:
        cases, is_most = self._cases, 2 * len(chosen) > self._n_folds
        fewer = [self._in_fold(fold) for fold in range(self._n_folds) if (fold in chosen) != is_most]
        found = reduce(np.add, fewer) if fewer else np.zeros(cases.n_rows, bool)
        if cases.frequencies is not None:
            frequencies = cases.frequencies - found if is_most else found.astype(float)
            return Cases(cases.n_rows, frequencies > 0, frequencies)
        if is_most:
            found = ~found if cases.used is None else cases.used & ~found
        return Cases(cases.n_rows, found, None)
