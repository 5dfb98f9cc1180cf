"""A sample as a counter: exact tables from its cube, estimates from its weighted rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Cube, Layout
from trees.base.variable import MISSING
from trees.counting.codes import code_type
from trees.counting.rows import Rows
from trees.counting.tables import Schema, Tables
from trees.tree.routes import Path
from trees.tree.summary import MEAN, SPREAD, SQUARES, WEIGHT

# Weights this close differ only by the rounding of large strata, which calibration then undoes.
_EVEN = 0.002


class Fetched(NamedTuple):
    """Predictors of which every row is at hand, as is a cube's before its cells are merged."""

    predictors: tuple[int, ...]
    tables: Callable[[tuple[Path, ...]], NDArray[np.float64]]  # as `Rows.tables` of them


@dataclass(frozen=True, eq=False)
class Sample:
    """Drawn rows that stand for the full data, with the cube that they were drawn from."""

    rows: Rows  # weighted up to the full data
    n_cases: int
    efficiency: float  # of the full data
    n_cells: int = 1
    cube_columns: tuple[int, ...] = ()  # the predictors in any branch of the cube
    # Where the cube holds the target, its true totals answer some tables. `paths` are its branches.
    cube: Cube | None = None
    paths: Sequence[Path] = ((),)
    is_everything: bool = False
    fetched: Fetched | None = None  # they answer all that the cube would, and more

    @property
    def schema(self) -> Schema:
        return self.rows.schema

    def count(self, paths: Sequence[Path]) -> Tables:
        schema = self.schema
        exact = np.array([self._known(path) for path in paths])
        totals, sizes = np.empty((len(paths), schema.offsets[-1], schema.width)), np.diff(schema.offsets)
        if estimated := np.flatnonzero(~exact.all(axis=0)).tolist():
            rows, factors = self._estimator
            totals[:, ~exact.all(axis=0).repeat(sizes)] = rows.tables(paths, estimated) * factors
        if known := np.flatnonzero(exact.any(axis=0)).tolist():
            counted = self.fetched.tables(tuple(paths)) if self.fetched else self._cells.tables(paths, known)
            totals[exact.repeat(sizes, axis=1)] = counted[exact[:, known].repeat(sizes[known], axis=1)]
        return Tables(totals, exact | self.is_everything, self.efficiency)

    @property
    def is_in_cube(self) -> bool:
        """Whether the cube's cells say all that the full data's rows do."""
        variables = (self.schema.target, *self.schema.predictors)
        return bool(self._known(()).all()) and all(each.level != "scale" for each in variables)

    def in_memory(self) -> Rows:
        if self.is_everything:
            return self.rows
        if self.is_in_cube:
            cells, sizes = self._cells, (predictor.n_codes for predictor in self.schema.predictors)
            codes = [np.where(each == n, MISSING, each) for each, n in zip(cells.codes, sizes, strict=True)]
            return replace(cells, codes=codes)
        share = float(self.rows.weights.sum() / self.rows.squares.sum() / self.efficiency)
        return replace(self.rows, share=min(1 - 1e-9, share))

    def ready(self) -> Self:
        """Precompute the sample's totals, so that growing is not charged for them."""
        _ = self._estimator, self.cube and (self.fetched or self._cells)
        return self

    def resampled(self, random: np.random.Generator) -> Self:
        """A Poisson bootstrap of the drawn cases. The cube is no sample, and stays."""
        resample = replace(self, rows=self.rows.resampled(random))
        if self.cube is not None and not self.fetched:
            vars(resample)["_cells"] = self._cells
        return resample

    def _known(self, path: Path) -> NDArray[np.bool_]:
        if self.cube is not None and not self.fetched:
            return known_predictors(self.cube.layout, self.paths, path)
        known = np.zeros(len(self.schema.predictors), bool)
        if self.fetched:
            known[list(self.fetched.predictors)] = all(
                step.predictor in self.fetched.predictors for step in path
            )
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

    @cached_property
    def _cells(self) -> Rows:
        """The cube's cells, as rows that each stand for many."""
        assert self.cube is not None
        schema, layout, keys, totals = self.schema, self.cube.layout, self.cube.keys, self.cube.totals
        zeros = np.zeros(len(keys), np.int8)
        # The kernels read a column's last slot as MISSING, so slots serve as codes.
        *codes, classes = [
            layout.slots(keys, column).astype(code_type(n_slots)) if column in layout.columns else zeros
            for column, n_slots in enumerate(layout.n_slots)
        ]
        weights, squares = totals[:, WEIGHT].copy(), totals[:, SQUARES].copy()
        if not schema.is_scale:
            return Rows(schema, codes, classes, weights=weights, squares=squares)
        means, variances = totals[:, MEAN].copy(), totals[:, SPREAD] / weights
        return Rows(schema, codes, zeros, means, weights=weights, squares=squares, variances=variances)


def known_predictors(layout: Layout, branches: Sequence[Path], path: Path) -> NDArray[np.bool_]:
    """The predictors whose table in a node a cube answers exactly."""
    touched = (
        columns
        for columns, branch in zip(layout.branches, branches, strict=True)
        if not _are_apart(path, branch)
    )
    shared, known = set.intersection(*map(set, touched)), np.zeros(len(layout.n_slots), bool)
    known[list(shared)] = all(condition.predictor in shared for condition in path)
    return known[:-1]


def _are_apart(one: Path, other: Path) -> bool:
    return any(
        a.predictor == b.predictor and {*a.codes, *a.unseen}.isdisjoint((*b.codes, *b.unseen))
        for a in one
        for b in other
    )
