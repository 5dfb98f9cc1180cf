"""Trying expressions while a user waits. However large the table is, the work is bounded."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sampling.allocation import random_positions
from trees.base.errors import InputError
from trees.base.settings import Preparation
from trees.expressions.formulas import Formulas, columns_used
from trees.expressions.nodes import Node
from trees.sources.columns import Column, Field, Table
from trees.sources.prepared.inputs import evaluator_of, formulas_on, raw_result, typed
from trees.sources.values.lazy_labels import PackedLabels

# Rows are drawn at random where there are more, or where rows times operations would be more.
MOST_ROWS, MOST_WORK = 2_000_000, 40_000_000
_FEWEST_ROWS = 200
# Each label is read in Python, so a column with more labels or more text is tried in fewer rows.
_MOST_LABELS, _MOST_BYTES = 50_000, 5_000_000


class Bench:
    """A preparation on a table's rows, or on some of them. Making one raises an error at any mistake."""

    def __init__(self, table: Table, preparation: Preparation) -> None:
        names = list(table.columns)
        used = {name: table.columns[name] for name in columns_used(preparation, names)}
        most = min((_most_rows(column.field) for column in used.values()), default=MOST_ROWS)
        self.table = some_rows(Table(table.n_rows, used), most)
        self.formulas: Formulas = formulas_on(preparation, self.table.fields, names)
        nodes = (self.formulas.where, self.formulas.holdout, *self.formulas.derived.values())
        work = sum(node.size for node in nodes if node)
        self.table = some_rows(self.table, max(_FEWEST_ROWS, MOST_WORK // max(1, work)))
        self._evaluator = evaluator_of(self.table.n_rows, self.table.columns)

    def rows_where(self, *conditions: Node | None) -> NDArray[np.intp]:
        kept = np.ones(self.table.n_rows, bool)
        for condition in filter(None, conditions):
            kept &= self._evaluator.is_true(condition)
        return np.flatnonzero(kept)

    def column(self, name: str) -> Column:
        """A derived one. Of a table that has no rows, only its kind is known."""
        node = self.formulas.derived[name]
        if self.table.n_rows:
            return typed(name, raw_result(self._evaluator, node))
        if node.type in ("number", "date"):
            return Column(Field(name, "date" if node.type == "date" else "number", 0, None), np.empty(0))
        return Column(Field(name, "text", 0, ()), np.empty(0, np.int8))


class NewColumns(NamedTuple):
    """The derived columns that can be made, and what is wrong with each of the others."""

    columns: Mapping[str, Column]
    problems: Mapping[str, str]


def new_columns(table: Table, preparation: Preparation) -> NewColumns:
    """In all the rows, whatever `where` says."""
    derived, problems = dict(preparation.derived), dict[str, str]()
    while derived:
        try:
            bench = Bench(table, Preparation(derived=tuple(derived.items()), missing=preparation.missing))
            return NewColumns({name: bench.column(name) for name in derived}, problems)
        except InputError as error:
            message, path = error.problems[0]
            problems[name := str(path[1])] = message
            del derived[name]
    return NewColumns({}, problems)


def some_rows(table: Table, most: int) -> Table:
    """The same ones each time, so that a count does not flicker."""
    if table.n_rows <= most:
        return table
    rows = random_positions(table.n_rows, most, np.random.default_rng(0))
    return replace(
        table, n_rows=most, columns={name: _in_rows(each, rows) for name, each in table.columns.items()}
    )


def _most_rows(field: Field) -> int:
    labels, most = field.labels or (), _MOST_LABELS
    if isinstance(labels, PackedLabels):
        most = min(most, max(_FEWEST_ROWS, _MOST_BYTES * len(labels) // (1 + len(labels.text))))
    return most if len(labels) > most else MOST_ROWS


def _in_rows(column: Column, rows: NDArray[np.int64]) -> Column:
    field, data = column.field, column.data.take(rows)
    if field.labels is None or len(field.labels) <= _most_rows(field):
        return Column(field, data)
    used = np.unique(data[data >= 0])
    labels = tuple(field.labels[code] for code in used.tolist())
    field = replace(field, labels=labels, numbers=None if field.numbers is None else field.numbers[used])
    if len(field.stored) > _most_rows(column.field):  # other spellings of so many are too much to read
        field = replace(field, stored={})
    return Column(field, np.where(data < 0, data, np.searchsorted(used, data)).astype(np.int32))
