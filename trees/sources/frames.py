"""Data frames of pandas, Polars and Arrow -> tables, without copying what is already coded."""

import sys
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from trees.base.errors import InputError
from trees.sources.columns import FEW_VALUES, Table
from trees.sources.options import NO_OPTIONS
from trees.sources.values.arrow_columns import from_arrow, from_categories
from trees.sources.values.coding import recode
from trees.sources.values.raw import RawColumn, RawTable, RawText
from trees.sources.values.typing_step import type_table, unique_names

_MANY_ROWS = 30_000
_PROBED_ROWS = 2_000


def read_frame(
    frame: Any,
    names: Collection[str] | None = None,
    default_decimal: str | None = None,
    *,
    keep_cells: bool = False,
) -> Table:
    """With `names`, only those columns are read; names that the frame lacks are ignored."""
    # A frame can only be of a library that is already imported.
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(frame, pandas.DataFrame):
        given, parts = list(frame.columns), [series for _, series in frame.items()]
    elif polars and isinstance(frame, polars.DataFrame | polars.LazyFrame):
        frame = frame.lazy().collect()
        given, parts = frame.columns, frame.get_columns()
    elif hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "dtype") and not hasattr(frame, "type"):
        frame = pa.table(frame)
        given, parts = frame.column_names, frame.columns
    else:
        raise InputError(f"Cannot read a {type(frame).__name__}. Give a pandas, Polars or Arrow table.")
    if not len(frame) or not given:
        raise InputError(f"The data has no {'rows' if given else 'columns'}.")
    unique, notes = unique_names([str(name) for name in given])
    chosen = {name: part for name, part in zip(unique, parts, strict=True) if names is None or name in names}
    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow codes text without the interpreter's lock
        columns = list((pool.map if len(frame) >= _MANY_ROWS else map)(raw_column, chosen.values()))
    raw = RawTable(len(frame), list(chosen), columns, notes)
    if keep_cells:
        raw.cells = list(map(_cells, chosen.values()))
    return type_table(
        raw, NO_OPTIONS, most_codes=FEW_VALUES, default_decimal=default_decimal, keep_cells=keep_cells
    )


def raw_column(column: Any) -> RawColumn:
    """A column of any of the three libraries."""
    if not hasattr(column, "iloc"):
        array = _cells(column)
        if hasattr(column, "dtype") and column.dtype == sys.modules["polars"].Enum:
            array = pa.DictionaryArray.from_arrays(array.indices, array.dictionary, ordered=True)
        return from_arrow(array)
    values = column.array
    if column.dtype.name == "category":
        return from_categories(_to_arrow(values.categories), values.codes, ordered=bool(values.ordered))
    if column.dtype.name in ("float64", "float32"):  # NaN may stay NaN, which saves a pass
        return from_arrow(pa.array(column.to_numpy()))
    if column.dtype == object and (shared := _by_identity(column)):
        return shared
    return from_arrow(_to_arrow(column))


def _by_identity(column: Any) -> RawText | None:
    """Rows that were read from a file mostly share a few string objects, and each is then converted once."""
    objects = np.ascontiguousarray(column.to_numpy())
    addresses = np.frombuffer(objects.data, np.intp)
    if len(objects) < 4 * _PROBED_ROWS or len(np.unique(addresses[:_PROBED_ROWS])) > _PROBED_ROWS // 2:
        return None
    shared = pa.array(addresses).dictionary_encode()
    codes = shared.indices.to_numpy()
    # Codes are given in the order of first appearance, so most of them are found in the first rows.
    n_rows = len(codes) if codes[:_PROBED_ROWS].max() + 1 < len(shared.dictionary) else _PROBED_ROWS
    firsts = np.maximum.accumulate(codes[:n_rows]).searchsorted(
        np.arange(len(shared.dictionary), dtype=codes.dtype)
    )
    found = from_arrow(_to_arrow(column.iloc[firsts]))
    if not isinstance(found, RawText):
        return None
    return replace(found, codes=recode(codes, found.codes, len(found.values)))


def _cells(column: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    if not hasattr(column, "iloc"):  # Polars
        if column.dtype.is_object():
            return pa.array([None if value is None else str(value) for value in column], pa.string())
        return column.to_arrow()
    if column.dtype.name == "category":  # by way of its categories, which may be intervals
        codes = column.array.codes
        return _to_arrow(column.array.categories).take(pa.array(codes, mask=codes < 0))
    return _to_arrow(column)


def _to_arrow(values: Any) -> pa.Array:
    """A pandas series or index. What has no one Arrow type, such as mixed objects, becomes text."""
    try:
        array = pa.array(values.array if values.dtype.name in ("str", "string") else values, from_pandas=True)
        if not isinstance(array.type, pa.BaseExtensionType):
            return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        pass
    texts = [
        None if absent else str(value).encode(errors="replace")
        for value, absent in zip(values, values.isna(), strict=True)
    ]
    return pa.array(texts, pa.large_string())
