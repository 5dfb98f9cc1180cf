"""Columns back into Arrow arrays, for the sources whose cells are no more than their values."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.variable import Kind
from trees.sources.cells import Cells
from trees.sources.columns import Column, Table
from trees.sources.values.arrow_columns import PER_DAY
from trees.sources.values.lazy_labels import PackedLabels, number_labels
from trees.sources.values.raw import RawColumn, RawText


def cells_of(table: Table) -> Cells:
    """Those that were kept when it was read. Failing that, its values as they were read."""
    if table.cells is not None:
        return table.cells
    return Cells(pa.table({name: decoded(column) for name, column in table.columns.items()}))


def decoded(column: Column) -> pa.Array:
    field, labels = column.field, column.field.labels
    if labels is None:
        return number_array(column.data, field.kind)
    if isinstance(labels, PackedLabels):
        buffers = pa.py_buffer(labels.offsets), pa.py_buffer(labels.text)
        values = pa.LargeStringArray.from_buffers(len(labels), *buffers)
    elif field.numbers is None or (
        isinstance(labels, tuple | list) and list(labels) != list(number_labels(field.numbers, field.kind))
    ):
        values = pa.array(list(labels), pa.string())
    else:
        values = number_array(field.numbers, field.kind)
    return _coded(values, column.data)


def raw_array(column: RawColumn) -> pa.Array:
    if isinstance(column, RawText):
        return _coded(column.values, column.codes)
    return number_array(column.by_row(), column.kind)


def number_array(values: NDArray[np.float64], kind: Kind) -> pa.Array:
    """In the plainest type that holds them all. NaN is null."""
    plainest = _number_type(values, kind)
    if pa.types.is_timestamp(plainest):
        values = np.round(values * PER_DAY[plainest.unit])
    array = pa.array(values, from_pandas=True)
    if pa.types.is_temporal(plainest):
        array = array.cast(pa.int32() if pa.types.is_date(plainest) else pa.int64(), safe=False)
    return array.cast(plainest)


def _coded(values: pa.Array, codes: NDArray[Any]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), values)


def _number_type(values: NDArray[np.float64], kind: Kind) -> pa.DataType:
    """Whole numbers go as integers, or a long identifier would get an exponent."""
    is_whole = not ((np.floor(values) < values) | (np.abs(values) > 2**53)).any()
    if kind != "date":
        return pa.int64() if is_whole else pa.float64()
    if is_whole:
        return pa.date32()
    for unit in ("s", "ms"):
        ticks = values * PER_DAY[unit]
        if not (np.abs(ticks - np.round(ticks)) > np.abs(np.spacing(ticks))).any():
            return pa.timestamp(unit)
    return pa.timestamp("us")
