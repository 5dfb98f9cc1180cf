"""The cases in a table's rows, and assigning them to folds for validation."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.sources.population import Part
from trees.sources.selection import check_weights

_ROWS_AT_ONCE = 1 << 15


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
        self._last_cases: tuple[object, NDArray[np.float64], Any] = (None, np.empty(0), None)

    def part_of(self, cases: Cases, part: Part) -> Cases:
        # A stream of its own, so that the test rows have nothing to do with the sample's.
        random = np.random.default_rng([part.seed, 1])
        if cases.frequencies is not None:
            frequencies = self._in_folds(cases.frequencies, part, random)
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

    def _in_folds(
        self, frequencies: NDArray[np.float64], part: Part, random: np.random.Generator
    ) -> NDArray[np.float64]:
        """A row's cases are assigned singly, or a table of counts would lose whole cells."""
        from scipy import sparse

        key, before, by_fold = self._last_cases
        if key != (part.shares, part.seed) or not np.array_equal(before, frequencies):
            pieces = np.array_split(frequencies.astype(np.int64), 1 + len(frequencies) // _ROWS_AT_ONCE)
            by_fold = sparse.vstack(
                [sparse.csr_array(random.multinomial(each, part.shares)) for each in pieces]
            )
            self._last_cases = ((part.shares, part.seed), frequencies, by_fold := by_fold.tocsc())
        is_most = 2 * len(part.folds) > len(part.shares)
        fewer = [fold for fold in range(len(part.shares)) if (fold in part.folds) != is_most]
        counted: NDArray[np.float64] = by_fold[:, fewer] @ np.ones(len(fewer))
        return frequencies - counted if is_most else counted
