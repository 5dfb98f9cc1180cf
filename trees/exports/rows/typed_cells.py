"""Cells for the formats that tell numbers and dates from text, which a text file does not."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from trees.base.variable import DAY_FIRST
from trees.sources.cells import Cells, ReadAs
from trees.sources.values.arrow_columns import PER_DAY
from trees.sources.values.dates import read_dates
from trees.sources.values.decoding import number_array
from trees.sources.values.numbers import is_number, read_numbers

_MOST_DIGITS = 15  # that a spreadsheet or SPSS shows of a number


def typed_columns(cells: Cells) -> Iterator[pa.ChunkedArray]:
    """A text file's numbers and dates as they were read, but with their missing codes. None is coded."""
    for position, column in enumerate(cells.columns.columns):
        if pa.types.is_dictionary(column.type):
            is_text = pa.types.is_string(column.type.value_type)
            column = column.cast(pa.large_string() if is_text else column.type.value_type)
        field = cells.read_as[position] if position < len(cells.read_as) else None
        yield _parsed(column, field) if field and field.kind != "text" and holds_text(column) else column


def holds_text(column: pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string())


def in_seconds(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Of durations, times of day, or timestamps since 1970."""
    ticks = column.cast(pa.int64()).cast(pa.float64(), safe=False)
    return pc.divide(ticks, PER_DAY[column.type.unit] / PER_DAY["s"])


def as_doubles(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """None unless they are numbers that lose no digit by it, as a long account number would."""
    kind, types = column.type, pa.types
    if types.is_float64(kind):
        return column
    if types.is_floating(kind):  # by way of text, or 0.1 would become 0.10000000149
        return column.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
    if not (types.is_integer(kind) or types.is_decimal(kind)):
        return None
    texts = column.cast(pa.string())
    digits = pc.replace_substring_regex(texts, r"^-?[0.]*|\.0*$|(\.\d*?)0*$", r"\1")
    is_long = pc.greater(pc.utf8_length(pc.replace_substring(digits, ".", "")), _MOST_DIGITS)
    return None if pc.any(is_long).as_py() else texts.cast(pa.float64())


def _parsed(column: pa.ChunkedArray, field: ReadAs) -> pa.ChunkedArray:
    texts = column.unique().drop_null()
    codes = tuple(code for code in field.stored_missing if isinstance(code, str))
    if field.kind == "date":
        found = read_dates(texts, field.notation == DAY_FIRST if field.notation else None, codes)
    else:
        found = read_numbers(texts, field.notation or ".", tuple(c for c in codes if not is_number(c)))
    if found is None:
        return column
    return pa.chunked_array([number_array(found.values, field.kind)]).take(pc.index_in(column, texts))
