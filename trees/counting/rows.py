"""The in-memory counter: coded rows, counted on all cores."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from sampling.cube import packed
from trees.counting.codes import Codes
from trees.counting.kernels.counting import Measures, count_tables, sum_fourth_powers
from trees.counting.kernels.rows import N_CODES, Router, column_addresses, route
from trees.counting.kernels.threads import n_threads, over_items, over_ranges
from trees.counting.pooling import pooled, pooled_pairs
from trees.counting.routing import router_by, router_for
from trees.counting.tables import Counter, Schema, Tables
from trees.tree.crossing import Crossed
from trees.tree.routes import Path
from trees.tree.summary import MEAN, PAYLOAD, SPREAD, SQUARES, WEIGHT

# A bundle's joint table stays within the second-level cache, and small beside the rows that fill it.
_MAX_JOINT_NUMBERS = 1 << 15
_ROWS_PER_JOINT_NUMBER = 32
# Beyond these, a table of all pairs of two trees' leaves is slower than sorting the rows' own pairs.
_MAX_DENSE_NUMBERS = 1 << 21
_DENSE_NUMBERS_PER_ROW = 16
# The quantiles of Poisson's distribution with mean 1. Looking one up is several times quicker than drawing.
_POISSON = np.searchsorted(
    np.cumsum([1 / math.e / math.factorial(k) for k in range(12)]), (np.arange(1 << 16) + 0.5) / (1 << 16)
).astype(float)


def _none() -> NDArray[np.float64]:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Rows:
    """Coded rows in memory: full data, a sample or a cube's cells.

    An array of numbers is empty where it does not apply.
    """

    schema: Schema
    codes: Sequence[Codes]  # by predictor
    classes: Codes  # the target's, or 0 for a scale target; MISSING for a row that takes no part
    values: NDArray[np.float64] = field(default_factory=_none)  # of a scale target
    frequencies: NDArray[np.float64] = field(default_factory=_none)  # the cases in a row, if not one
    weights: NDArray[np.float64] = field(default_factory=_none)  # summed over a row's cases, as are
    squares: NDArray[np.float64] = field(default_factory=_none)  # their squares
    variances: NDArray[np.float64] = field(default_factory=_none)  # of `values`, among a row's cases
    positions: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))  # before any `take`
    # A scale predictor's numbers, NaN for missing, in the rows at some positions or else in all.
    origin: Callable[[int, NDArray[np.int64] | None], NDArray[np.float64]] | None = None
    share: float = 1.0  # of the full data's cases, where a sample's rows stand for them all

    def __len__(self) -> int:
        return len(self.classes)

    @cached_property
    def columns(self) -> NDArray[np.int64]:
        """The predictors and then the classes, for the kernels."""
        sizes = [predictor.n_codes for predictor in self.schema.predictors]
        return column_addresses([*self.codes, self.classes], [*sizes, self.schema.n_classes])

    @property
    def measures(self) -> Measures:
        return Measures(self.weights, self.squares, self.values, self.variances)

    @cached_property
    def _numbers(self) -> dict[int, NDArray[np.float64]]:
        return {}

    def numbers(self, predictor: int) -> NDArray[np.float64]:
        """A scale predictor's own values. They are kept, since kernels hold only their address."""
        if predictor not in self._numbers:
            assert self.origin
            found = self.origin(predictor, self.positions if len(self.positions) else None)
            self._numbers.setdefault(predictor, np.ascontiguousarray(found, float))
        return self._numbers[predictor]

    def in_memory(self) -> Self:
        return self

    def router(self, paths: Sequence[Path]) -> Router:
        return router_for(paths, self.schema.predictors, self.columns, self.numbers)

    def count(self, paths: Sequence[Path]) -> Tables:
        totals = self.tables(paths, range(len(self.codes)))
        return Tables(totals, np.ones((len(paths), len(self.codes)), bool))

    def tables(self, paths: Sequence[Path], predictors: Sequence[int]) -> NDArray[np.float64]:
        """The count tables of just these predictors, end to end: (n_paths, n_slots, width)."""
        return self._tally(self.router(paths), self.columns[[*predictors, -1]])

    def tables_by(self, groups: Codes, n_groups: int, predictors: Sequence[int]) -> NDArray[np.float64]:
        """As `tables`, given each row's group in place of paths."""
        router = router_by(column_addresses([groups], [n_groups])[0])
        return self._tally(router, self.columns[[*predictors, -1]])

    def totals(self, paths: Sequence[Path]) -> NDArray[np.float64]:
        """Each node's row of a count table."""
        return self._by_node_and(paths, np.zeros(len(self), np.int8), 1)[:, 0]

    def cross(self, left: Sequence[Path], right: Sequence[Path]) -> Crossed:
        """Totals by the leaves of two trees."""
        places = self.route(right)
        room = min(_MAX_DENSE_NUMBERS, _DENSE_NUMBERS_PER_ROW * len(self))
        if len(left) * len(right) * self.schema.width <= room and len(right) < 1 << 15:
            dense = self._by_node_and(left, places.astype(np.int16), len(right))
            i, j = dense[..., WEIGHT].nonzero()
            return Crossed(i, j, dense[i, j])
        lefts, rights, parts = self.route(left).astype(np.int64), places.astype(np.int64), []
        placed = np.flatnonzero((lefts < len(left)) & (rights < len(right)) & (self.classes >= 0))
        for rows in np.array_split(placed, 1 + len(placed) * self.schema.width // _MAX_DENSE_NUMBERS):
            parts.append(pooled_pairs(self.schema, [Crossed(lefts[rows], rights[rows], self._each(rows))]))
        return pooled_pairs(self.schema, parts)

    def _by_node_and(self, paths: Sequence[Path], codes: Codes, n_codes: int) -> NDArray[np.float64]:
        columns = column_addresses([codes, self.classes], [n_codes, self.schema.n_classes])
        return self._tally(self.router(paths), columns)[:, :-1]

    def _each(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """Each of these rows as a row of a count table."""
        table = np.zeros((len(rows), self.schema.width))
        table[:, WEIGHT] = self.weights[rows] if len(self.weights) else 1.0
        table[:, SQUARES] = self.squares[rows] if len(self.squares) else 1.0
        if self.schema.is_scale:
            table[:, MEAN] = self.values[rows]
            table[:, SPREAD] = table[:, WEIGHT] * (self.variances[rows] if len(self.variances) else 0.0)
        else:
            table[np.arange(len(rows)), PAYLOAD + self.classes[rows].astype(np.intp)] = table[:, WEIGHT]
        return table

    def fourth_powers(self, paths: Sequence[Path], means: Sequence[float]) -> float:
        """The weighted sum, over the leaves' rows, of (scale target - its leaf's mean) ** 4."""
        router, centres = self.router(paths), np.array(means, float)

        def work(start: int, stop: int) -> float:
            return sum_fourth_powers(self.columns[-1:], router, self.measures, centres, start, stop)

        return sum(over_ranges(work, len(self), 1 + router.depth))

    def route(self, paths: Sequence[Path]) -> NDArray[np.int32]:
        """Each row's position in `paths`, or their number if it is in none."""
        router = self.router(paths)
        places = np.empty(len(self), np.int32)
        over_ranges(lambda low, high: route(router, low, places[low:high]), len(places), router.depth)
        return places

    def first(self, n_rows: int) -> Self:
        """The kernels read a row's numbers only as far as there are codes."""
        return replace(self, codes=[codes[:n_rows] for codes in self.codes], classes=self.classes[:n_rows])

    def take(self, rows: NDArray[np.int64], repeats: NDArray[np.int64]) -> Self:
        """These rows, each with that many of its cases."""
        share = repeats / self.frequencies[rows] if len(self.frequencies) else 1.0
        return replace(
            self,
            codes=over_items(lambda codes: codes.take(rows), self.codes, 10 * len(rows)),
            classes=self.classes.take(rows),
            positions=self.positions[rows] if len(self.positions) else rows,
            values=self.values[rows] if len(self.values) else self.values,
            frequencies=repeats.astype(float) if len(self.frequencies) else self.frequencies,
            weights=self.weights[rows] * share if len(self.weights) else self.weights,
            squares=self.squares[rows] * share if len(self.squares) else self.squares,
        )

    def repeated(self, frequencies: NDArray[np.float64]) -> Self:
        """With each row, so far one case without a weight, as that many."""
        return replace(self, frequencies=frequencies, weights=frequencies, squares=frequencies)

    def resampled(self, random: np.random.Generator) -> Self:
        """A Poisson bootstrap: each case occurs a random number of times, once on average."""
        if len(self.frequencies):
            factors = random.poisson(self.frequencies) / self.frequencies.clip(1)
        else:
            factors = _POISSON.take(random.integers(0, len(_POISSON), len(self), np.uint16))
        weights, squares = (
            (self.weights * factors, self.squares * factors) if len(self.weights) else (factors,) * 2
        )
        resample = replace(self, weights=weights, squares=squares)
        vars(resample)["_numbers"] = self._numbers
        return resample

    def weighted(self, factors: NDArray[np.float64]) -> Self:
        """With each row's weight multiplied by its factor."""
        weights, squares = (self.weights, self.squares) if len(self.weights) else (1.0, 1.0)
        return replace(self, weights=weights * factors, squares=squares * factors * factors)

    def _tally(self, router: Router, columns: NDArray[np.int64]) -> NDArray[np.float64]:
        sizes = (columns[:-1, N_CODES] + 1).tolist()
        offsets = np.cumsum([0, *sizes], dtype=np.int64)
        measures = self.measures
        bundles = self._bundles(sizes, router.n_nodes * self.schema.n_classes * measures.width)

        def work(start: int, stop: int) -> NDArray[np.float64]:
            tables = np.zeros((router.n_nodes, offsets[-1], self.schema.width))
            count_tables(columns, offsets, bundles, router, measures, measures.width, start, stop, tables)
            return tables

        # Each thread fills tables of its own, which costs more than it saves if they outgrow the work.
        steps_each = len(bundles) + router.depth
        if router.n_nodes * offsets[-1] * self.schema.width > len(self) * steps_each:
            return work(0, len(self))
        return pooled(self.schema, over_ranges(work, len(self), steps_each))

    def _bundles(self, sizes: Sequence[int], numbers_per_slot: int) -> NDArray[np.int64]:
        room = min(_MAX_JOINT_NUMBERS, len(self) / n_threads() / _ROWS_PER_JOINT_NUMBER)
        return np.array([*(run[0] for run in packed(sizes, room / numbers_per_slot)), len(sizes)], np.int64)


class RowCounter(Counter, Protocol):
    """A counter that can also hand over its rows, with the numbers of their scale predictors."""

    def in_memory(self) -> Rows: ...
