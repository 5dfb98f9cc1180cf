"""Telling from some random rows that a column only counts the rows, as a key from 1 upwards does."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from trees.sources.columns import Column, Table

if TYPE_CHECKING:
    from trees.sources.population import Glimpse

# How far the span of the values may be from the number of rows, if that is counted and if it is estimated.
_NEAR, _ROUGHLY = 0.01, 0.2


def with_counters_marked(glimpse: "Glimpse") -> Table:
    """Such a column has gaps in a few rows, and so would pass there for a predictor."""
    from trees.sources.values.coding import why_unusable  # Arrow is slow to import

    table = glimpse.table
    if glimpse.is_whole:
        return table
    columns = dict(table.columns)
    for name, column in table.columns.items():
        if _counts_rows(column, glimpse):
            reason = why_unusable("number", table.n_rows, table.n_rows, 0, counts_rows=True)
            columns[name] = replace(column, field=replace(column.field, why_unusable=reason))
    return replace(table, columns=columns)


def _counts_rows(column: Column, glimpse: "Glimpse") -> bool:
    """Whether it has whole numbers, none twice, that span as many values as the source has rows."""
    field, n_seen = column.field, glimpse.table.n_rows
    if field.kind != "number" or field.n_missing or field.why_unusable:
        return False
    values = column.data if field.numbers is None else field.numbers
    if len(values) != n_seen:
        return False
    excess = (np.ptp(values) + 1) / glimpse.n_rows - 1
    fits = -_NEAR <= excess <= 0 if glimpse.is_counted else abs(excess) <= _ROUGHLY
    return bool(fits and not (values % 1).any() and len(np.unique(values)) == n_seen)
