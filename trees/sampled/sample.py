"""A sample as a counter: exact tables from its cube, estimates from its weighted rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Cube
from trees.base.variable import MISSING
from trees.counting.rows import Rows
from trees.counting.tables import Schema, Tables
from trees.sampled.exact import Cells, ExactTables
from trees.tree.routes import Path
from trees.tree.summary import MEAN, SQUARES

# Weights this close differ only by the rounding of large strata, which calibration then undoes.
_EVEN = 0.002


@dataclass(frozen=True, eq=False)
class Sample:
    """Drawn rows that stand for the full data, with the cube that they were drawn from."""

    rows: Rows  # weighted up to the full data
    n_cases: int
    efficiency: float  # of the full data
    n_cells: int = 1
    cube_columns: tuple[int, ...] = ()  # the predictors in any branch of the cube
    cube: Cube | None = None  # if it holds the target
    paths: Sequence[Path] = ((),)  # to its branches
    is_everything: bool = False
    exact: ExactTables | None = None

    @property
    def schema(self) -> Schema:
        return self.rows.schema

    def count(self, paths: Sequence[Path]) -> Tables:
        schema = self.schema
        exact = self._known(paths)
        totals, sizes = np.empty((len(paths), schema.offsets[-1], schema.width)), np.diff(schema.offsets)
        if estimated := np.flatnonzero(~exact.all(axis=0)).tolist():
            rows, factors = self._estimator
            totals[:, ~exact.all(axis=0).repeat(sizes)] = rows.tables(paths, estimated) * factors
        if self.exact and (known := np.flatnonzero(exact.any(axis=0)).tolist()):
            counted = self.exact.tables(paths, known)
            totals[exact.repeat(sizes, axis=1)] = counted[exact[:, known].repeat(sizes[known], axis=1)]
        return Tables(totals, exact | self.is_everything, self.efficiency)

    @property
    def is_in_cube(self) -> bool:
        """Whether the cube's cells say all that the full data's rows do."""
        variables = (self.schema.target, *self.schema.predictors)
        return bool(self._known([()]).all()) and all(each.level != "scale" for each in variables)

    def in_memory(self) -> Rows:
        if self.is_everything:
            return self.rows
        if self.is_in_cube:
            assert self.cube is not None
            cells = Cells(self.schema, self.cube, self.paths).rows
            sizes = (predictor.n_codes for predictor in self.schema.predictors)
            codes = [np.where(each == n, MISSING, each) for each, n in zip(cells.codes, sizes, strict=True)]
            return replace(cells, codes=codes)
        share = float(self.rows.weights.sum() / self.rows.squares.sum() / self.efficiency)
        return replace(self.rows, share=min(1 - 1e-9, share))

    def ready(self) -> Self:
        """Precompute the sample's totals, so that growing is not charged for them."""
        _ = self._estimator, isinstance(self.exact, Cells) and self.exact.rows
        return self

    def resampled(self, random: np.random.Generator) -> Self:
        """A Poisson bootstrap of the drawn cases. The cube is no sample, and stays."""
        return replace(self, rows=self.rows.resampled(random))

    def _known(self, paths: Sequence[Path]) -> NDArray[np.bool_]:
        """(n_paths, n_predictors): the tables that are exact."""
        known = np.zeros((len(paths), len(self.schema.predictors)), bool)
        for row, path in zip(known, paths, strict=True):
            at_hand = self.exact.predictors(path) if self.exact else frozenset()
            if at_hand and all(step.predictor in at_hand for step in path):
                row[list(at_hand)] = True
        return known

    @cached_property
    def _estimator(self) -> tuple[Rows, NDArray[np.float64]]:
        """The rows, and what to multiply their tables by. Without weights they count twice as quickly."""
        rows, factors = self.rows, np.ones(self.schema.width)
        weight = float(rows.weights[0])
        if len(rows.frequencies) or self.efficiency < 1 or np.ptp(rows.weights) > _EVEN * weight:
            return rows, factors
        factors *= rows.weights.mean()
        factors[SQUARES] **= 2
        if self.schema.is_scale:
            factors[MEAN] = 1
        return replace(rows, weights=np.empty(0), squares=np.empty(0)), factors
