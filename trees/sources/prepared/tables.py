"""Preparing a table in memory."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.names import find_name
from trees.base.settings import CommonSettings
from trees.counting.codes import recode
from trees.counting.kernels.threads import over_items
from trees.expressions.facts import Base, Facts
from trees.expressions.formulas import Formulas
from trees.expressions.quoting import for_reading
from trees.sources.columns import FEW_VALUES, Column, Field, Table
from trees.sources.memory.source import MemorySource
from trees.sources.prepared.inputs import (
    evaluator_of,
    formulas_on,
    only_used,
    raw_result,
    typed,
    unmet_labels,
    used_codes,
)
from trees.sources.values.coding import coded_column, number_column
from trees.sources.values.dates import is_date
from trees.sources.values.decoding import cells_of
from trees.sources.values.lazy_labels import FEW_LABELS, number_labels
from trees.sources.values.numbers import is_number
from trees.sources.values.ordering import MOST_SORTED_NATURALLY, order_of

# The column that is 1 in the rows which `holdout_where` picks. No other column's name starts with a space.
HELD_OUT = " held out"


class Tally(NamedTuple):
    """The rows of the data, those that `where` keeps, and those of them that `holdout_where` picks."""

    rows: int
    kept: int
    tested: int

    def check(self, settings: CommonSettings, hints: Sequence[str] = ()) -> None:
        if settings.where and not self.kept:
            said = f"The condition {for_reading(settings.where)} is true in none of the {self.rows:,} rows."
            raise InputError(" ".join([said, *hints]), "where")
        if settings.holdout_where and not 0 < self.tested < self.kept:
            how_many, use = ("all", "grow") if self.tested else ("none", "test")
            raise InputError(
                f"The condition {for_reading(settings.holdout_where)} is true in {how_many} of the "
                f"{self.kept:,} rows, which leaves none to {use} on.",
                "holdout_where",
            )

    def facts(self, settings: CommonSettings, formulas: Formulas, is_counted: bool = True) -> Facts:
        base = Base(settings.where, self.kept, self.rows, is_counted) if settings.where else None
        return Facts(base, tuple(formulas.inputs.values()))


def columns_wanted(settings: CommonSettings, names: Collection[str], also: Collection[str] = ()) -> list[str]:
    """Of the data's columns and the derived ones. All, if one is unknown, for the error to offer."""
    every = [*names, *settings.derived]
    found = {find_name(name, every) for name in settings.columns_to_read() or ()}
    return every if not found or None in found else [name for name in every if name in found or name in also]


def leaks_of(settings: CommonSettings, formulas: Formulas, names: Collection[str]) -> Mapping[str, str]:
    return formulas.leaks(find_name(settings.target, [*names, *settings.derived]) or settings.target)


def prepare_table(
    table: Table, settings: CommonSettings, names: Sequence[str] | None = None
) -> tuple[Table, Tally, Formulas]:
    """Each column is typed by the rows that are kept, as if there had been no others. There may be none.

    `names` are all the data's columns, where the table is a glimpse of those that the run needs.
    """
    formulas = formulas_on(settings.preparation, table.fields, names)
    notes = () if names else tuple(unmet_labels(formulas, table.fields))
    names = names or list(table.columns)
    evaluator, leaks = evaluator_of(table.n_rows, table.columns), leaks_of(settings, formulas, names)
    rows = np.flatnonzero(evaluator.is_true(formulas.where)) if formulas.where else None
    n_rows, n_tested = table.n_rows if rows is None else len(rows), 0
    rows = None if n_rows == table.n_rows else rows

    def prepared(name: str) -> Column:
        if name in formulas.derived:
            column = typed(name, raw_result(evaluator, formulas.derived[name], rows))
        else:
            column = table.columns[name] if rows is None else in_rows(table.columns[name], rows)
        reason = leaks.get(name)
        return replace(column, field=replace(column.field, why_unusable=reason)) if reason else column

    wanted = columns_wanted(settings, names, MemorySource(table).weight_cases.values()) if n_rows else []
    last_first = over_items(prepared, wanted[::-1], 10 * n_rows)  # the derived columns take longest
    columns = dict(zip(wanted, reversed(last_first), strict=True))
    if formulas.holdout:
        marks = evaluator.is_true(formulas.holdout).view(np.int8)
        marks = marks if rows is None else marks.take(rows)
        columns[HELD_OUT] = Column(Field(HELD_OUT, "number", 0, ("0", "1"), np.arange(2.0)), marks)
        n_tested = int(np.count_nonzero(marks))
    return (
        Table(n_rows, columns, notes + table.notes, table.reading),
        Tally(table.n_rows, n_rows, n_tested),
        formulas,
    )


def with_own_cells(table: Table, settings: CommonSettings) -> Table:
    """The rows that a run had, in its order, for work that gives them back: with their cells as they came."""
    if not settings.is_prepared:
        return table
    prepared, _, formulas = prepare_table(table, settings)
    cells = cells_of(table)
    if formulas.where:
        cells = cells.take(np.flatnonzero(evaluator_of(table.n_rows, table.columns).is_true(formulas.where)))
    return replace(prepared, cells=cells)


def in_rows(column: Column, rows: NDArray[np.intp]) -> Column:
    field, data = column.field, column.data.take(rows, mode="clip")  # which is quicker than checking
    if field.labels is None:
        return number_column(field, data, FEW_VALUES, has_missing=bool(field.n_missing))
    if (used := used_codes(data, len(field.labels))).all():
        return coded_column(field, data)
    new_codes = np.cumsum(used) - 1
    if field.numbers is not None and not field.stored:
        labels = number_labels(field.numbers[used], field.kind)
    else:
        labels = tuple(field.labels[code] for code in np.flatnonzero(used).tolist())
    if field.kind == "text" and not field.level and len(labels) <= MOST_SORTED_NATURALLY < len(field.labels):
        order = order_of(pa.array(labels, pa.large_string()))  # as a file of just these rows has them
        labels, new_codes = tuple(labels[code] for code in order.tolist()), order.argsort()[new_codes]
    if field.kind == "text" and not field.level and (retyped := _retyped(field, data, labels[:FEW_LABELS])):
        return retyped
    kept = replace(field, labels=labels, numbers=None if field.numbers is None else field.numbers[used])
    return coded_column(kept, recode(data, new_codes, len(labels)))


def _retyped(field: Field, codes: NDArray[np.integer], some: Collection[str]) -> Column | None:
    """As numbers or dates, if all that made it text is in the rows that are left out."""
    if not any(is_number(text) or is_date(text) for text in some):
        return None
    column = typed(field.name, only_used(field.labels or (), codes))
    missing = (*field.stored_missing, *column.field.stored_missing)
    kept = replace(column.field, title=field.title, stored_missing=missing)
    return None if kept.kind == "text" else replace(column, field=kept)
