"""A table as a CSV file, written a piece at a time, in which text stays text when a spreadsheet opens it."""

import codecs
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from trees.chaid.variable import Kind
from trees.sources.columns import Column, Field, Table
from trees.sources.values.arrow_columns import PER_DAY
from trees.sources.values.lazy_labels import PackedLabels, number_labels
from trees.sources.values.typing_step import unique_names

_VALUES_PER_PIECE = 2_000_000
FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_SIGNED_NUMBER = r"^[+-](\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?$"


def write_csv(
    path: str | Path, table: Table, rows: NDArray[np.int64] | None = None, extra: Sequence[Column] = ()
) -> None:
    """`rows` are the positions to write, by default all. An `extra` column has a value for each of them."""
    own, n_rows = list(table.columns.values()), table.n_rows if rows is None else len(rows)
    columns = [*own, *extra]
    names = _as_text(pa.array(unique_names([column.field.name for column in columns])[0])).to_pylist()
    decoders = [_decoder(column) for column in columns]
    step = _VALUES_PER_PIECE // len(columns) + 1
    with Path(path).open("wb") as file:
        file.write(codecs.BOM_UTF8)  # or Excel reads it in the local code page
        for start in range(0, max(1, n_rows), step):
            piece = slice(start, start + step)
            data = [column.data[piece if rows is None else rows[piece]] for column in own]
            data += [column.data[piece] for column in extra]
            arrays = [decode(values) for decode, values in zip(decoders, data, strict=True)]
            options = pyarrow.csv.WriteOptions(include_header=not start)
            pyarrow.csv.write_csv(pa.table(arrays, names=names), file, options)


def number_column(name: str, values: NDArray[np.float64]) -> Column:
    return Column(Field(name, "number", int(np.isnan(values).sum()), None), values)


def label_column(name: str, labels: Sequence[str], codes: NDArray[Any]) -> Column:
    return Column(Field(name, "text", int(np.count_nonzero(codes < 0)), labels), codes)


def _decoder(column: Column) -> Callable[[NDArray[Any]], pa.Array]:
    """From some of the column's data to their values."""
    field, labels = column.field, column.field.labels
    if labels is None:
        kind = _number_type(column.data, field.kind)
        return lambda values: _numbers(values, kind)
    if isinstance(labels, PackedLabels):
        buffers = pa.py_buffer(labels.offsets), pa.py_buffer(labels.text)
        packed = pa.LargeStringArray.from_buffers(len(labels), *buffers)
        return lambda codes: _as_text(_taken(packed, codes))
    if field.numbers is None or (
        isinstance(labels, tuple | list) and list(labels) != list(number_labels(field.numbers, field.kind))
    ):
        values = _as_text(pa.array(list(labels), pa.string()))
    else:
        values = _numbers(field.numbers, _number_type(field.numbers, field.kind))
    return lambda codes: _taken(values, codes)


def _taken(values: pa.Array, codes: NDArray[Any]) -> pa.Array:
    return values.take(pa.array(codes, mask=codes < 0))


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


def _numbers(values: NDArray[np.float64], kind: pa.DataType) -> pa.Array:
    if pa.types.is_timestamp(kind):
        values = np.round(values * PER_DAY[kind.unit])
    array = pa.array(values, from_pandas=True)
    if pa.types.is_temporal(kind):
        array = array.cast(pa.int32() if pa.types.is_date(kind) else pa.int64())
    return array.cast(kind)


def _as_text(texts: pa.Array) -> pa.Array:
    """With an apostrophe before whatever a spreadsheet would take for a formula."""
    is_formula = pc.match_substring_regex(texts, FORMULA)
    if not pc.any(is_formula).as_py():
        return texts
    is_formula = pc.and_not(is_formula, pc.match_substring_regex(texts, _SIGNED_NUMBER))
    return pc.if_else(is_formula, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
