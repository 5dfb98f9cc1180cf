"""Sampling with no pass beforehand: random rows come first, and then one pass over the cube's columns alone.

That pass completes those columns' labels and cut points, and counts the rows. The other columns are known
only as the random rows have them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Cube
from sampling.frame import CubePlan
from trees.base.progress import Progress
from trees.counting.pooling import pooled
from trees.counting.rows import Rows
from trees.sources.columns import Field
from trees.sources.costs import CUBE_COSTS
from trees.sources.memory.cubes import cells_of
from trees.sources.memory.encoding import with_cuts
from trees.sources.memory.source import MemorySource
from trees.sources.options import ReadOptions
from trees.sources.population import Drawn, Glimpse
from trees.sources.row_counters import with_counters_marked
from trees.sources.selection import NO_PREDICTORS, Selection
from trees.sources.sql.catalogue import Catalogue
from trees.sources.sql.expressions import Term, cell_key
from trees.sources.sql.picking import Picker
from trees.sources.sql.pieces import Values, joined, n_rows_in
from trees.sources.sql.reader import Reader
from trees.sources.sql.snapshot import raw_table
from trees.sources.sql.spooled_population import SpooledPopulation, cube_of
from trees.sources.sql.spooled_profile import SpooledProfiler, data_of, numbers_in
from trees.sources.sql.spooled_selection import PieceSource, select_spooled
from trees.sources.values.coding import why_unusable
from trees.sources.values.typing_step import type_table
from trees.sources.variables import Coding
from trees.tree.routes import Path


class NeedsEveryColumnError(Exception):
    """Random rows and a few whole columns are not enough for this sample."""


class PoolGrewError(Exception):
    """Rows that the draw needs have been fetched. They may bring new labels, so it must start again."""


class Pool:
    """Random rows of a relation, and after `complete` all the rows of some of its columns."""

    def __init__(
        self,
        reader: Reader,
        picker: Picker,
        names: Sequence[str] | None,
        chance: float,
        random: np.random.Generator,
        options: ReadOptions,
    ) -> None:
        self._reader, self._picker, self._options = reader, picker, options
        self._columns = reader.columns(names)
        picked = picker.picked(self._columns, chance, random)
        if not picked.pieces:
            raise NeedsEveryColumnError
        self.scans, self.order = picked.scans, random.permutation(sum(map(n_rows_in, picked.pieces)))
        self._strata: dict[str, slice] = {}  # further rows, by the condition that they all meet
        self._whole = Catalogue()
        self._take(picked.pieces)
        marked = with_counters_marked(Glimpse(self._seen.table, picked.n_rows, picked.is_counted))
        self.glimpse, self._marked = Glimpse(marked, picked.n_rows, picked.is_counted), marked.fields

    def _take(self, pieces: Sequence[Sequence[Values]]) -> None:
        names = (column.name for column in self._columns)
        self._values = dict(zip(names, map(joined, zip(*pieces, strict=True)), strict=True))
        table = type_table(raw_table(self._columns, [list(self._values.values())]), self._options)
        self._seen = MemorySource(table)

    @property
    def notes(self) -> Sequence[str]:
        return (*self._reader.relation.notes, *self._seen.notes)

    def doubtful(self) -> list[str]:
        """The columns that seem unusable, but may not be in all the rows."""
        serial = self._reader.relation.serial
        return [
            column.name
            for column in self._columns
            if (field := self._marked[column.name]).why_unusable
            and (field.kind != "text" or len(field.labels or ()) < 2)
            and not (serial and serial.value == column.sql)
        ]

    def complete(self, names: Sequence[str], progress: Progress) -> None:
        reader, self.scans = self._reader, self.scans + 1
        columns = reader.columns(names)
        pieces = self._picker.scan(columns, progress, "Counting the cube")
        self._profiler = SpooledProfiler(reader.session.dialect, self._options, columns, pieces)
        self._whole.add(self._profiler.profile(columns))

    def fields(self) -> Mapping[str, Field]:
        """Once some columns are complete."""
        fields, serial = dict(self._seen.fields()), self._reader.relation.serial
        for column in self._columns:
            if profile := self._whole.named.get(column.name):
                fields[column.name] = profile.field
            elif serial and serial.value == column.sql:  # with gaps, a key is a number like any other
                n_rows = self._profiler.n_rows
                reason = why_unusable("number", n_rows, n_rows, 0, serial.high - serial.low + 1 == n_rows)
                fields[column.name] = replace(fields[column.name], why_unusable=reason)
        return fields

    def categories(self, name: str) -> Field:
        if name in self._whole.named:
            return self._whole.categories(name, self._profiler)
        return self._seen.categories(name)

    def select(self, selection: Selection) -> "PoolFrame":
        """The target and any weight must be among the completed columns, as must a predictor."""
        whole = [i for i, coding in enumerate(selection.predictors) if coding.field in self._whole.given]
        if not whole:
            raise NeedsEveryColumnError
        narrow = replace(selection, predictors=tuple(selection.predictors[i] for i in whole))
        counted, narrow, mean_weight = select_spooled(self._whole.pieces(self._profiler.spool), narrow, None)
        seen = PieceSource(self._seen.table.n_rows, self._data)
        # Whether a row that lacks all of these predictors takes part depends on the others.
        if NO_PREDICTORS in dict(counted.dropped) or not seen.n_usable(selection):
            raise NeedsEveryColumnError
        cases, is_random = seen.cases(selection), np.arange(seen.table.n_rows) < len(self.order)
        used = cases.among(is_random).used
        exact = dict(zip(whole, narrow.predictors, strict=True))
        predictors = tuple(
            exact.get(i) or with_cuts(coding, self._data(coding), used, None)
            for i, coding in enumerate(selection.predictors)
        )
        selection = replace(selection, predictors=predictors)
        return PoolFrame(self, selection, seen.rows(selection, cases, mean_weight), counted, whole)

    def _data(self, coding: Coding) -> NDArray[Any]:
        if not (profile := self._whole.given.get(coding.field)):
            return self._seen.data(coding)
        column = self._seen.table.columns[coding.field.name]
        if profile.field.labels is None and column.field.kind == profile.field.kind:
            return numbers_in(column)
        if not profile.found.column.sql:  # text that spells numbers
            raise NeedsEveryColumnError
        return data_of(profile, self._values[coding.field.name])

    def rows_in(self, selection: Selection, plan: CubePlan, keys: Sequence[int]) -> slice:
        """Where among the pool's rows are all those of some cells."""
        dialect, codings = self._reader.session.dialect, (*selection.predictors, selection.target)
        used = {*plan.layout.columns, *(step.predictor for path in plan.paths for step in path)}
        terms = {i: Term(dialect, self._whole.given[codings[i].field], codings[i]) for i in used}
        if not all(term.profile.found.column.sql for term in terms.values()):
            raise NeedsEveryColumnError
        target = terms[len(codings) - 1]
        key = cell_key([terms.get(i, target) for i in range(len(codings) - 1)], target, plan)
        condition = f"{key} IN ({', '.join(map(str, keys))})"
        if condition in self._strata:
            return self._strata[condition]
        n_before, self.scans = self._seen.table.n_rows, self.scans + 1
        self._take([list(self._values.values()), *self._reader.scan(self._columns, condition)])
        self._strata[condition] = slice(n_before, self._seen.table.n_rows)
        raise PoolGrewError


class PoolFrame:
    """A sampling frame that gives one sample, and then a second to judge it by."""

    def __init__(
        self, pool: Pool, selection: Selection, rows: Rows, counted: SpooledPopulation, whole: Sequence[int]
    ) -> None:
        """`counted` has every row, but only the predictors at the positions `whole`."""
        self._pool, self._selection, self._rows = pool, selection, rows
        self._counted, self._whole = counted, whole
        self.schema, self.n_cases, self.efficiency = rows.schema, counted.n_cases, counted.efficiency
        self.dropped, self.n_rounded = counted.dropped, counted.n_rounded
        self.sampling_costs = CUBE_COSTS._replace(predictors=frozenset(whole))
        self._order = pool.order[rows.classes[pool.order] >= 0]
        self._has_drawn = False

    def random_rows(self, n_cases: int, random: np.random.Generator, *, then: int = 0) -> Rows:
        """In the pool's random order, the sample comes from the front and its judge from the back."""
        if n_cases > len(self._order):
            raise NeedsEveryColumnError
        taken = self._order[-n_cases:] if self._has_drawn else self._order[:n_cases]
        self._has_drawn |= not then
        return self._taken(taken)

    def count_cube(self, plan: CubePlan) -> Cube:
        return cube_of(map(self._widened, self._counted.pieces), plan)

    def tables(self, paths: Sequence[Path], predictors: Sequence[int]) -> NDArray[np.float64]:
        parts = (self._widened(rows).tables(paths, predictors) for rows in self._counted.pieces)
        return reduce(lambda so_far, part: pooled(self.schema, [so_far, part]), parts)

    def _widened(self, rows: Rows) -> Rows:
        """With blanks for the predictors that were not fetched, which nothing then reads."""
        known, blank = dict(zip(self._whole, rows.codes, strict=True)), np.zeros(len(rows), np.int8)
        codes = [known.get(i, blank) for i in range(len(self.schema.predictors))]
        return replace(rows, schema=self.schema, codes=codes, origin=None)

    def draw(
        self, plan: CubePlan, strata: Cube, wanted: NDArray[np.int64], random: np.random.Generator
    ) -> Drawn:
        cells, order = cells_of(self._rows, plan, strata.keys), self._order
        if wanted.sum() > len(order) or (cells[order] < 0).any():
            raise NeedsEveryColumnError
        is_short = np.bincount(cells[order], minlength=len(wanted)) < wanted
        if is_short.any():  # such strata are small, and are fetched whole
            further = np.arange(len(cells))[
                self._pool.rows_in(self._selection, plan, strata.keys[is_short].tolist())
            ]
            further = random.permutation(further[cells[further] >= 0])
            if not np.array_equal(
                np.bincount(cells[further], minlength=len(wanted)), strata.sizes * is_short
            ):
                raise NeedsEveryColumnError
            order = np.append(order[~is_short[cells[order]]], further)
        order = order[cells[order].argsort(kind="stable")]
        ranks = np.arange(len(order)) - cells[order].searchsorted(cells[order])
        taken, self._has_drawn = np.sort(order[ranks < wanted[cells[order]]]), True
        return self._taken(taken), cells[taken]

    def _taken(self, positions: NDArray[np.int64]) -> Rows:
        return self._rows.take(np.sort(positions), np.ones(len(positions), np.int64))
