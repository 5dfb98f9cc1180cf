"""Columns as the source has them, before spellings are merged and missing codes blanked."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from trees.base.names import tidy
from trees.base.variable import MISSING
from trees.counting.codes import recode
from trees.sources.columns import Column, Field, Table
from trees.sources.frames import raw_column
from trees.sources.values.arrow_columns import from_arrow
from trees.sources.values.coding import as_printed
from trees.sources.values.lazy_labels import PackedLabels
from trees.sources.values.raw import RawColumn, RawNumbers
from trees.sources.values.typing_step import unique_names


def table_column(table: Table, name: str) -> Column:
    """As it was read, if the table's cells were not kept."""
    if table.cells is None:
        return table.columns[name]
    return _column(name, from_arrow(table.cells.columns.column(list(table.columns).index(name))))


def frame_column(frame: Any, name: str, given: Collection[Any]) -> Column:
    """`given` are the frame's own names, of which `name` is one as a table has it."""
    position = unique_names(list(map(str, given)))[0].index(name)
    if hasattr(frame, "iloc"):
        return _column(name, raw_column(frame.iloc[:, position]))
    return _column(
        name, raw_column(frame.to_series(position) if hasattr(frame, "to_series") else frame[position])
    )


def without_codes(column: Column, missing: Collection[str]) -> Column:
    """A text column with these values missing."""
    if not missing or column.field.labels is None:
        return column
    codes = [MISSING if tidy(text) in missing else code for code, text in enumerate(column.field.labels)]
    return replace(column, data=recode(column.data, np.array(codes), len(codes)))


def _column(name: str, raw: RawColumn) -> Column:
    if isinstance(raw, RawNumbers):
        values = as_printed(pa.array(raw.by_row())) if raw.values.dtype == np.float32 else raw.by_row()
        numbers = np.ascontiguousarray(values, np.float64)
        return Column(Field(name, raw.kind, int(np.isnan(numbers).sum()), None), numbers)
    n_missing = int(np.count_nonzero(raw.codes < 0))
    return Column(Field(name, "text", n_missing, PackedLabels.of(raw.values)), raw.codes)
