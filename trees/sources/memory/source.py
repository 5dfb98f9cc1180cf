"""Choosing and coding the rows of a table that take part in a run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sampling.allocation import random_positions
from trees.base.memo import Memo
from trees.base.variable import Variable
from trees.counting.codes import Codes, code_counts, recode
from trees.counting.kernels.threads import over_items
from trees.counting.rows import Rows
from trees.counting.tables import Schema
from trees.sources.columns import Column, Field, Table
from trees.sources.memory.cases import Cases, Folds
from trees.sources.memory.encoding import codes_of, missing_rows, numbers_of, with_cuts
from trees.sources.memory.population import MemoryPopulation
from trees.sources.population import Glimpse, Part
from trees.sources.selection import Selection, check_cases, check_part
from trees.sources.values.coding import as_categories
from trees.sources.variables import Coding

Mask = NDArray[np.bool_]

# Coding and counting take about a second for so many bytes of columns.
_BYTES_A_SECOND = 10**9


class MemorySource:
    """A table of coded columns as the source of a run."""

    def __init__(self, table: Table) -> None:
        self.table = table
        # Folds ask for many parts of one selection, and a hold-out for two parts of the same cases.
        self._memo, self._folds = Memo(), Memo()
        # By the identity of each field given out, since one column may be given both ways.
        self._data: dict[Field, NDArray[Any]] = {}
        self._peeked_rows = cache(partial(peeked_rows, table.n_rows))

    def fields(self, names: Sequence[str] | None = None) -> Mapping[str, Field]:
        columns = self.table.columns
        known = names and all(name in columns for name in names)
        wanted = [*names, *self.weight_cases.values()] if names and known else columns
        return {name: columns[name].field for name in wanted}

    @property
    def weight_cases(self) -> Mapping[str, str]:
        table = self.table
        found = {role: table.reading.get(role) for role in ("frequency", "weight")}
        return {role: name for role, name in found.items() if name and name in table.columns}

    def peek(self, names: Sequence[str], n_rows: int) -> Table:
        rows, columns = self._peeked_rows(n_rows), self.table.columns
        return Table(
            len(rows), {name: Column(columns[name].field, columns[name].data.take(rows)) for name in names}
        )

    @property
    def notes(self) -> Sequence[str]:
        return self.table.notes

    def glimpse(self, n_rows: int, names: Sequence[str] | None, random: np.random.Generator) -> Glimpse:
        table = self.table
        rows = random_positions(table.n_rows, min(n_rows, table.n_rows), random)
        columns = {name: table.columns[name] for name in self.fields(names)}
        taken = {name: replace(column, data=column.data.take(rows)) for name, column in columns.items()}
        return Glimpse(Table(len(rows), taken, table.notes, table.reading), table.n_rows)

    def is_slow(self, names: Sequence[str] | None) -> bool:
        return sum(self.table.columns[name].data.nbytes for name in self.fields(names)) > _BYTES_A_SECOND

    def categories(self, name: str) -> Field:
        column = self.table.columns[name]
        column = as_categories(column) if column.field.labels is None else _without_unused(column)
        self._data[column.field] = column.data
        return column.field

    def data(self, coding: Coding) -> NDArray[Any]:
        found = self._data.get(coding.field)
        return self.table.columns[coding.field.name].data if found is None else found

    def cases(self, selection: Selection, part: Part | None = None) -> Cases:
        """Those that `select` would take, found without coding any predictor."""
        cases, *_ = self._memo.call(self._usable, selection)
        return self._part_of(cases, part) if part else cases

    def _part_of(self, cases: Cases, part: Part) -> Cases:
        if part.marks is None:
            return self._folds.call(Folds, cases, part.shares, part.seed).part(part.folds)
        return cases.among(numbers_of(part.marks, self.data(part.marks)) == part.folds[0])

    def n_usable(self, selection: Selection) -> int:
        """The rows that take part, whatever their frequencies. There may be none."""
        used, _ = self._rows_in_use(selection)
        return self.table.n_rows if used is None else int(np.count_nonzero(used))

    def _usable(self, selection: Selection) -> tuple[Cases, list[tuple[str, int]], int]:
        """With the reasons why other rows are dropped, and the number of frequencies that were rounded."""
        frequencies = self._amounts(selection.frequency)
        n_rounded = 0
        if frequencies is not None:
            n_rounded = int(np.count_nonzero(frequencies > np.floor(frequencies)))
            frequencies = np.floor(frequencies + 0.5)
        used, dropped = self._rows_in_use(selection)
        cases = Cases(self.table.n_rows, None, frequencies).among(used)
        check_cases(cases.count, dropped)
        return cases, dropped, n_rounded

    def select(self, selection: Selection, part: Part | None = None) -> MemoryPopulation:
        cases = self.cases(selection, part)
        if part:
            check_part(cases.count)
        return self._population(selection, cases)

    def _population(self, selection: Selection, cases: Cases) -> MemoryPopulation:
        weights = self._amounts(selection.weight)
        usable, dropped, n_rounded = self._memo.call(self._usable, selection)
        values = (
            numbers_of(selection.target, self.data(selection.target))
            if selection.target.codes is None
            else np.empty(0)
        )
        weights = None if weights is None else usable.with_mean_one(weights)

        needs_cuts = any(coding.intervals for coding in selection.predictors)
        variables, codes = self._memo.call(self._coded, selection, cases if needs_cuts else None)
        classes = (
            np.zeros(len(values), np.int8)
            if len(values)
            else codes_of(selection.target, self.data(selection.target))
        )
        if cases.used is not None:
            classes = classes | (cases.used.view(np.int8) - np.int8(1))  # MISSING has every bit set

        def origin(predictor: int, positions: NDArray[np.int64] | None) -> NDArray[np.float64]:
            data = self.data(coding := selection.predictors[predictor])
            return numbers_of(coding, data if positions is None else data.take(positions))

        rows = Rows(Schema(selection.target.variable, variables), codes, classes, values, origin=origin)
        if cases.frequencies is not None:
            rows = rows.repeated(cases.frequencies)
        if weights is not None:
            rows = rows.weighted(weights if cases.used is None else weights * cases.used)
        return MemoryPopulation(rows, int(cases.count), dropped, n_rounded)

    def _coded(
        self, selection: Selection, cases: Cases | None
    ) -> tuple[tuple[Variable, ...], Sequence[Codes]]:
        """The predictors. Any cut points that are still to be found come from `cases`."""

        def encode(coding: Coding) -> tuple[Variable, Codes]:
            if cases:
                coding = with_cuts(coding, self.data(coding), cases.used, cases.frequencies)
            return coding.variable, codes_of(coding, self.data(coding))

        has_scale = any(coding.variable.level == "scale" for coding in selection.predictors)
        variables, codes = zip(
            *over_items(encode, selection.predictors, 2 * self.table.n_rows * has_scale), strict=True
        )
        return variables, codes

    def _amounts(self, coding: Coding | None) -> NDArray[np.float64] | None:
        return None if coding is None else numbers_of(coding, self.data(coding))

    def _rows_in_use(self, selection: Selection) -> tuple[Mask | None, list[tuple[str, int]]]:
        """The rows that take part, or None for all, and the count for each reason why the others do not."""
        used, dropped = None, []
        for reason, excluded in selection.exclusions(_Masks(self.data)).items():
            if n_rows := int(np.count_nonzero(excluded if used is None else excluded & used)):
                used = ~excluded if used is None else used & ~excluded
                dropped.append((reason, n_rows))
        return used, dropped


def peeked_rows(n_rows: int, n_wanted: int) -> NDArray[np.int64]:
    """The same from every kind of source, so that all come to the same decisions."""
    if n_rows <= n_wanted:
        return np.arange(n_rows)
    return random_positions(n_rows, n_wanted, np.random.default_rng(0))


class _Masks(NamedTuple):
    """`RowTests` on columns in memory."""

    data: Callable[[Coding], NDArray[Any]]

    def missing(self, coding: Coding) -> Mask | None:
        return missing_rows(coding, self.data(coding))

    def not_above(self, coding: Coding, bound: float) -> Mask:
        return ~(numbers_of(coding, self.data(coding)) > bound)

    def any_of(self, tests: Sequence[Mask]) -> Mask:
        return reduce(np.logical_or, tests)

    def all_of(self, tests: Sequence[Mask]) -> Mask:
        return reduce(np.logical_and, tests)


def _without_unused(column: Column) -> Column:
    field = column.field
    assert field.labels is not None
    present = code_counts(column.data, len(field.labels)) > 0
    if present.all():
        return column
    labels = [field.labels[code] for code in np.flatnonzero(present).tolist()]
    numbers = None if field.numbers is None else field.numbers[present]
    codes = recode(column.data, np.cumsum(present) - 1, len(labels))
    return Column(replace(field, labels=labels, numbers=numbers), codes)
