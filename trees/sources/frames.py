"""Data frames of pandas, Polars and Arrow -> tables, without copying what is already coded."""

import sys
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.counting.codes import recode
from trees.counting.distinct import repeated_numbers, shared_objects
from trees.counting.kernels.threads import over_items
from trees.sources.columns import FEW_VALUES, Table
from trees.sources.options import NO_OPTIONS
from trees.sources.values.arrow_columns import from_arrow, from_categories, from_numpy
from trees.sources.values.raw import RawColumn, RawNumbers, RawTable, RawText
from trees.sources.values.typing_step import type_table, unique_names

_OBJECT = np.dtype(object)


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
    columns = over_items(raw_column, chosen.values(), 2 * len(frame))
    raw = RawTable(len(frame), list(chosen), columns, notes)
    if keep_cells:
        raw.cells = list(map(_cells, chosen.values()))
    return type_table(
        raw, NO_OPTIONS, most_codes=FEW_VALUES, default_decimal=default_decimal, keep_cells=keep_cells
    )


def raw_column(column: Any) -> RawColumn:
    """A column of any of the three libraries."""
    dtype = getattr(column, "dtype", None)
    if not hasattr(column, "iloc"):
        array = _cells(column)
        if dtype is not None and dtype == sys.modules["polars"].Enum:
            array = pa.DictionaryArray.from_arrays(array.indices, array.dictionary, ordered=True)
    elif isinstance(dtype, np.dtype) and dtype.kind in "fi":
        numbers = column.values
        if (dtype.kind == "i" or dtype == np.float64) and (found := repeated_numbers(numbers)):
            return _spread(from_numpy(numbers[found.firsts]), found.codes)
        return from_numpy(numbers)
    elif dtype == _OBJECT and (shared := shared_objects(objects := column.values)):
        return _spread(from_arrow(_to_arrow(objects[shared.firsts])), shared.codes)
    elif column.dtype.name == "category":
        values = column.array
        return from_categories(_to_arrow(values.categories), values.codes, ordered=bool(values.ordered))
    else:
        array = _to_arrow(column)
    return _coded(from_arrow(array))


def _coded(column: RawColumn) -> RawColumn:
    """Here rather than when it is typed, since this is done on all cores."""
    if not isinstance(column, RawNumbers) or column.values.dtype == np.float32:  # which is coded as it prints
        return column
    found = repeated_numbers(column.values)
    return replace(column, values=column.values[found.firsts], codes=found.codes) if found else column


def _spread(values: RawColumn, codes: NDArray[Any]) -> RawColumn:
    """From some values to the rows whose `codes` point to them."""
    if isinstance(values, RawText):
        codes = recode(codes, values.codes, len(values.values))
    return replace(values, codes=codes)


def _cells(column: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    if not hasattr(column, "iloc"):  # Polars
        if column.dtype.is_object():
            return pa.array([None if value is None else str(value) for value in column], pa.string())
        return column.to_arrow()
    if column.dtype.name == "category":  # by way of its categories, which may be intervals
        codes = column.array.codes
        indices = pa.array(codes, mask=codes < 0 if codes.min(initial=0) < 0 else None)
        categories = _to_arrow(column.array.categories)
        if pa.types.is_string(categories.type) or pa.types.is_large_string(categories.type):
            return pa.DictionaryArray.from_arrays(indices, categories, safe=False)  # spelling out is slow
        return categories.take(indices)
    return _to_arrow(column)


def _to_arrow(values: Any) -> pa.Array:
    """A pandas series or index, or objects. What has no one Arrow type, such as a mixture, becomes text."""
    try:
        given = values.array if hasattr(values.dtype, "storage") else values
        is_text = values.dtype == _OBJECT and isinstance(next(iter(values), None), str)
        array = pa.array(given, pa.large_string() if is_text else None, from_pandas=True)
        if not isinstance(array.type, pa.BaseExtensionType):
            return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        pass
    texts = [
        None if absent else str(value).encode(errors="replace")
        for value, absent in zip(values, sys.modules["pandas"].isna(values), strict=True)
    ]
    return pa.array(texts, pa.large_string())
