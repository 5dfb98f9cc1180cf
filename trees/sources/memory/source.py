"""Choosing and coding the rows of a table that take part in a run."""

import mmap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import MISSING, Variable
from trees.counting.codes import Codes
from trees.counting.kernels.threads import over_items
from trees.counting.rows import Rows
from trees.counting.tables import Schema
from trees.sources import selection
from trees.sources.columns import Column, Field, Table, code_counts
from trees.sources.memory.cases import Cases, Dealer
from trees.sources.memory.encoding import codes_of, missing_rows, numbers_of, with_cuts
from trees.sources.memory.population import MemoryPopulation
from trees.sources.plan import Plan
from trees.sources.population import Part
from trees.sources.values.coding import as_categories
from trees.sources.variables import Coding


class MemorySource:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._dealer = Dealer()
        # By the identity of each field given out, since one column may be given both ways.
        self._data: dict[Field, NDArray[Any]] = {}

    def fields(self, names: Sequence[str] | None = None) -> Mapping[str, Field]:
        columns = self.table.columns
        known = names and all(name in columns for name in names)
        return {name: columns[name].field for name in (names if names and known else columns)}

    @property
    def notes(self) -> Sequence[str]:
        return self.table.notes

    def categories(self, name: str) -> Field:
        column = self.table.columns[name]
        column = as_categories(column) if column.field.labels is None else _without_unused(column)
        self._data[column.field] = column.data
        return column.field

    def data(self, coding: Coding) -> NDArray[Any]:
        found = self._data.get(coding.field)
        return self.table.columns[coding.field.name].data if found is None else found

    def cases(self, plan: Plan, part: Part | None = None) -> Cases:
        """Those that `select` would take, found without coding any predictor."""
        cases, *_ = self._usable(plan, self._amounts(plan.weight))
        return self._dealer.part_of(cases, part) if part else cases

    def _usable(
        self, plan: Plan, weights: NDArray[np.float64] | None
    ) -> tuple[Cases, list[tuple[str, int]], int]:
        """With the reasons why other rows are dropped, and the number of frequencies that were rounded."""
        frequencies = self._amounts(plan.frequency)
        n_rounded = 0
        if frequencies is not None:
            n_rounded = int(np.count_nonzero(frequencies > np.floor(frequencies)))
            frequencies = np.floor(frequencies + 0.5)
        used, dropped = self._rows_in_use(plan, frequencies, weights)
        cases = Cases(self.table.n_rows, used, frequencies)
        selection.check_cases(cases.count, dropped)
        return cases, dropped, n_rounded

    def select(self, plan: Plan, part: Part | None = None) -> MemoryPopulation:
        weights = self._amounts(plan.weight)
        cases, dropped, n_rounded = self._usable(plan, weights)
        values = numbers_of(plan.target, self.data(plan.target)) if plan.target.codes is None else np.empty(0)
        weights = None if weights is None else cases.with_mean_one(weights)
        if part:
            cases = self._dealer.part_of(cases, part)
            selection.check_part(cases.count)

        def encode(coding: Coding) -> tuple[Variable, Codes]:
            coding = with_cuts(coding, self.data(coding), cases.used, cases.frequencies)
            return coding.variable, codes_of(coding, self.data(coding))

        has_scale = any(coding.variable.level == "scale" for coding in plan.predictors)
        variables, codes = zip(
            *over_items(encode, plan.predictors, 10 * cases.n_rows * has_scale), strict=True
        )
        classes = (
            np.zeros(len(values), np.int8) if len(values) else codes_of(plan.target, self.data(plan.target))
        )
        if cases.used is not None:
            classes = classes | (cases.used.view(np.int8) - np.int8(1))  # MISSING has every bit set
        rows = Rows(Schema(plan.target.variable, variables), codes, classes, values)
        if plan.settings.rate and plan.settings.full == "grow":
            _page_in([*codes, classes, values])
        if cases.frequencies is not None:
            rows = rows.repeated(cases.frequencies)
        if weights is not None:
            rows = rows.weighted(weights if cases.used is None else weights * cases.used)
        return MemoryPopulation(rows, int(cases.count), dropped, n_rounded)

    def _amounts(self, coding: Coding | None) -> NDArray[np.float64] | None:
        return None if coding is None else numbers_of(coding, self.data(coding))

    def _rows_in_use(
        self, plan: Plan, frequencies: NDArray[np.float64] | None, weights: NDArray[np.float64] | None
    ) -> tuple[NDArray[np.bool_] | None, list[tuple[str, int]]]:
        """The rows that take part, or None for all, and the count for each reason why the others do not."""
        faults = {
            selection.NO_FREQUENCY: None if frequencies is None else ~(frequencies > 0),
            selection.NO_WEIGHT: None if weights is None else ~(weights > 0),
            selection.NO_TARGET: missing_rows(plan.target, self.data(plan.target)),
        }
        gaps = (missing_rows(coding, self.data(coding)) for coding in plan.predictors)
        if plan.settings.missing == "drop":
            faults[selection.A_PREDICTOR_MISSING] = reduce(_either, gaps)
        else:
            faults[selection.NO_PREDICTORS] = _in_all(gaps)
        used, dropped = None, []
        for reason, fault in faults.items():
            if fault is not None and (
                n_rows := int(np.count_nonzero(fault if used is None else fault & used))
            ):
                used = ~fault if used is None else used & ~fault
                dropped.append((reason, n_rows))
        return used, dropped


def _page_in(arrays: Iterable[NDArray[Any]]) -> None:
    """Touch every page of mapped files, or whichever tree came first would be charged for reading them."""
    for array in arrays:
        array[:: mmap.PAGESIZE // array.itemsize].sum()


def _either(one: NDArray[np.bool_] | None, other: NDArray[np.bool_] | None) -> NDArray[np.bool_] | None:
    return other if one is None else one if other is None else one | other


def _in_all(gaps: Iterable[NDArray[np.bool_] | None]) -> NDArray[np.bool_] | None:
    common = None
    for gap in gaps:
        if gap is None:
            return None
        common = gap if common is None else common & gap
    return common


def _without_unused(column: Column) -> Column:
    field = column.field
    assert field.labels is not None
    present = code_counts(column.data, len(field.labels)) > 0
    if present.all():
        return column
    codes = np.append(np.cumsum(present) - 1, MISSING)
    labels = [field.labels[code] for code in np.flatnonzero(present).tolist()]
    numbers = None if field.numbers is None else field.numbers[present]
    return Column(
        replace(field, labels=labels, numbers=numbers), codes.astype(column.data.dtype)[column.data]
    )
