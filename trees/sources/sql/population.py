"""Counting and sampling by the database itself, where the rows are too many to pass through here."""

from collections.abc import Sequence
from timeit import timeit

import numpy as np
from numpy.typing import NDArray

from sampling.allocation import ample_chances
from sampling.cube import Cube
from sampling.frame import CubePlan, SamplingCosts
from trees.base.errors import InputError
from trees.counting.rows import Rows
from trees.counting.tables import Tables
from trees.growing.settings import Settings
from trees.sources.population import Drawn, ScanCost
from trees.sources.sql import counting, drawing
from trees.sources.sql.coded_rows import fetch_rows
from trees.sources.sql.expressions import cell_key
from trees.sources.sql.selection import Selected
from trees.tree.crossing import Crossed
from trees.tree.routes import Path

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

    def __init__(self, chosen: Selected) -> None:
        self._chosen = chosen
        self.schema, self.n_cases, self.efficiency = chosen.schema, chosen.n_cases, chosen.efficiency
        self.dropped, self.n_rounded = chosen.dropped, chosen.n_rounded
        self.scans = 0
        self._rows: Rows | None = None
        self._ahead: tuple[float, Rows] | None = None  # what the pilot's filter took, and its chance

    def count(self, paths: Sequence[Path]) -> Tables:
        self.scans += 1
        totals = counting.count_tables(self._chosen, paths)
        return Tables(totals, np.ones((len(paths), len(self.schema.predictors)), bool))

    def in_memory(self) -> Rows:
        if self._rows is None:
            self.scans += 1
            self._rows = fetch_rows(self._chosen, "1 = 1")
        if self._rows is None:
            raise _changed()
        return self._rows

    def expect(self, settings: Settings) -> None:
        pass

    def scan_cost(self) -> ScanCost:
        """A few rows would only time a cluster's overhead."""
        return ScanCost(timeit(lambda: counting.count_tables(self._chosen, [()]), number=1))

    def cross(self, left: Sequence[Path], right: Sequence[Path]) -> Crossed:
        if self._rows or _have_surrogates([*left, *right]):
            return self.in_memory().cross(left, right)
        self.scans += 1
        return counting.cross(self._chosen, left, right)

    def fourth_powers(self, paths: Sequence[Path], means: Sequence[float]) -> float:
        if self._rows or _have_surrogates(paths):
            return self.in_memory().fourth_powers(paths, means)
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

    def _key(self, plan: CubePlan) -> str:
        return cell_key(self._chosen.predictors, self._chosen.target, plan)


def _have_surrogates(paths: Sequence[Path]) -> bool:
    """A query would repeat each subtree for each of them."""
    return any(len(step.route.rules) > 1 for path in paths for step in path)


def _changed() -> InputError:
    return InputError(
        "The table or query gave other rows from one pass to the next. Take a snapshot instead."
    )
