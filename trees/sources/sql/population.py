"""Counting and sampling in place."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from timeit import timeit
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sampling.allocation import ample_chances
from sampling.cube import Cube
from sampling.frame import CubePlan, SamplingCosts
from trees.base.errors import InputError
from trees.counting.pooling import pooled
from trees.counting.rows import Rows
from trees.counting.tables import Tables
from trees.growing.settings import Settings
from trees.sources.population import Drawn, ScanCost
from trees.sources.sql import counting, drawing
from trees.sources.sql.expressions import cell_key
from trees.sources.sql.selection import Selected
from trees.sources.sql.streaming import Fetcher, Spool
from trees.tree.routes import Path

# The full tree's tables are counted there, a query for each level, or here, from codes streamed once.
Route = Literal["count", "stream"]

_TRIAL_ROWS = 10_000
# The pilot's pass takes this many times the sample, which mostly spares the draw a pass of its own.
_SURPLUS = 1.15
# Each has a chance of at most 2% of falling short, unless the rows are changing.
_MAX_DRAWS = 8


class SqlPopulation:
    """A `Population` whose rows stay in their database."""

    # Each column of a cube is an expression for every row of the table.
    sampling_costs = SamplingCosts(
        has_fine_strata=False, fewest_columns=4, cost_of_a_column=drawing.COST_OF_A_COLUMN
    )

    def __init__(self, chosen: Selected, route: Route | None) -> None:
        self._chosen, self._n_scans = chosen, 1
        self.route = route or ("count" if chosen.session.is_cluster else None)
        self.schema, self.n_cases, self.efficiency = chosen.schema, chosen.n_cases, chosen.efficiency
        self.dropped, self.n_rounded = chosen.dropped, chosen.n_rounded
        self.scans = 0
        self._spool: Spool | None = None
        self._ahead: tuple[float, Rows] | None = None  # what the pilot's filter took, and its chance

    def count(self, paths: Sequence[Path]) -> Tables:
        self.route = self.route or self._cheaper_route()
        if self.route == "count":
            self.scans += 1
            totals = counting.count_tables(self._chosen, paths)
        else:
            if self._spool is None:
                self.scans += 1
                self._spool = Spool(Fetcher(self._chosen).pieces())
            totals = self._pooled(piece.count(paths).totals for piece in self._spool)
        return Tables(totals, np.ones((len(paths), len(self.schema.predictors)), bool))

    def expect(self, settings: Settings) -> None:
        self._n_scans = 1 if settings.full == "verify" else settings.max_depth

    def scan_cost(self) -> ScanCost:
        chosen = self._chosen
        if chosen.session.is_cluster:
            # A few rows would only time the cluster's overhead.
            return ScanCost(timeit(lambda: counting.count_tables(chosen, [()]), number=1))
        trial = replace(chosen, relation=f"(SELECT * FROM {chosen.relation} LIMIT {_TRIAL_ROWS}) t")
        factor = max(1, chosen.n_rows / _TRIAL_ROWS)
        each = timeit(lambda: counting.count_tables(trial, [()]), number=1)
        return ScanCost(factor * each, factor * timeit(lambda: list(Fetcher(trial).pieces()), number=1))

    def cross(self, left: Sequence[Path], right: Sequence[Path]) -> NDArray[np.float64]:
        if self._spool:
            return self._pooled(piece.cross(left, right) for piece in self._spool)
        self.scans += 1
        return counting.cross(self._chosen, left, right)

    def fourth_powers(self, paths: Sequence[Path], means: Sequence[float]) -> float:
        if self._spool:
            return sum(piece.fourth_powers(paths, means) for piece in self._spool)
        return counting.fourth_powers(self._chosen, paths, means)

    def random_rows(self, n_cases: int, random: np.random.Generator, *, then: int = 0) -> Rows:
        (chance,) = ample_chances(np.array([self.n_cases]), np.array([max(n_cases, int(_SURPLUS * then))]))
        for _ in range(_MAX_DRAWS):
            self.scans += 1
            if rows := drawing.filtered(self._chosen, chance, random):
                surplus = drawing.passed(rows, np.full(len(rows), chance), random)
                if surplus.n_cases >= n_cases:
                    self._ahead = (chance, rows) if then else None
                    return surplus.random_rows(n_cases, random)
        raise _changed()

    def count_cube(self, plan: CubePlan) -> Cube:
        self.scans += 1
        return Cube(plan.layout, *counting.grouped(self._chosen, self._key(plan)))

    def draw(
        self, plan: CubePlan, strata: Cube, wanted: NDArray[np.int64], random: np.random.Generator
    ) -> Drawn:
        ahead, self._ahead = self._ahead, None
        if ahead and (
            drawn := drawing.trimmed(ahead[1], plan, strata, np.full(len(strata), ahead[0]), wanted, random)
        ):
            return drawn
        for _ in range(_MAX_DRAWS):
            self.scans += 1
            if drawn := drawing.try_draw(self._chosen, plan, self._key(plan), strata, wanted, random):
                return drawn
        raise _changed()

    def _pooled(self, parts: Iterable[NDArray[np.float64]]) -> NDArray[np.float64]:
        return reduce(lambda so_far, part: pooled(self.schema, [so_far, part]), parts)

    def _key(self, plan: CubePlan) -> str:
        predictors, target = self._chosen.predictors, self._chosen.target
        if self.schema.is_scale:
            target = replace(target, coding=target.coding.with_cuts(plan.target_cuts))
        return cell_key([*predictors, target], plan.layout, plan.paths)

    def _cheaper_route(self) -> Route:
        cost = self.scan_cost()
        return "stream" if cost.once < cost.each * self._n_scans else "count"


def _changed() -> InputError:
    return InputError(
        "The table or query gave other rows from one pass to the next. Take a snapshot instead."
    )
