"""Rows from PostgreSQL, without a Python object for each value.

Where their number is bounded, the server joins each column's values into one. That takes half the time of
any way to send them row by row. Other rows come by COPY.
"""

from collections.abc import Generator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from trees.base.variable import MISSING
from trees.counting.codes import code_type, recode
from trees.sources.sql.pieces import Piece, Values, from_arrays
from trees.sources.sql.session import SqlColumn
from trees.sources.values.raw import RawText

_SEPARATOR = 0x1F
# A text of just this character is blank, and so would be missing anyway.
_NULL = 0x1E
_COPIED_BYTES = 16 << 20

Joined = tuple[Sequence[bytes], int]  # each column's values, and the byte between texts


def fetch_joined(connection: Any, columns: Sequence[SqlColumn], rows: str, before: str) -> Joined | None:
    """None if there are no rows. `rows` is a FROM and a WHERE, and `before` is run before each attempt."""

    def attempt(separator: int) -> tuple[int, Sequence[bytes]]:
        connection.execute(before)
        selected = ", ".join(_joining(column, separator) for column in columns)
        result = connection.execute(f"SELECT count(*), {selected} {rows}", binary=True).pgresult
        n_rows, *values = (result.get_value(0, i) for i in range(len(columns) + 1))
        return int.from_bytes(n_rows), values

    n_rows, values = attempt(_SEPARATOR)
    if not n_rows:
        return None
    texts = (each for each, column in zip(values, columns, strict=True) if column.kind == "text")
    if all(np.count_nonzero(np.frombuffer(each, np.uint8) == _SEPARATOR) == n_rows - 1 for each in texts):
        return values, _SEPARATOR
    return attempt(0)[1], 0  # no text can hold a NUL, but joining by one is slower


def _joining(column: SqlColumn, separator: int) -> str:
    if column.kind != "text":
        return f"string_agg(float8send(coalesce({column.sql}, 'NaN')), '')"
    text = f"coalesce({column.sql}, chr({_NULL}))"
    return f"string_agg({text}, chr({separator}))" if separator else f"string_agg(textsend({text}), '\\x00')"


def parted(columns: Sequence[SqlColumn], joined: Joined) -> Piece:
    values, separator = joined
    return [
        _texts(each, separator) if column.kind == "text" else np.frombuffer(each, ">f8").astype(float)
        for each, column in zip(values, columns, strict=True)
    ]


def _texts(joined: bytes, separator: int) -> Values:
    """Each text is coded with the separator before it, which spares copying them apart."""
    data = bytes([separator]) + joined + bytes([separator])
    starts = np.flatnonzero(np.frombuffer(data, np.uint8) == separator)
    buffers = [None, pa.py_buffer(starts), pa.py_buffer(data)]
    coded = pa.Array.from_buffers(pa.large_string(), len(starts) - 1, buffers).dictionary_encode()
    values, codes = pc.utf8_slice_codeunits(coded.dictionary, 1), coded.indices.to_numpy()
    if bytes([_NULL]) not in joined:
        return RawText(values, codes.astype(code_type(len(values))))
    is_kept = np.asarray(pc.not_equal(values, chr(_NULL)))
    values = values.filter(is_kept)
    return RawText(values, recode(codes, np.where(is_kept, is_kept.cumsum() - 1, MISSING), len(values)))


def copy_out(connection: Any, columns: Sequence[SqlColumn], rows: str) -> Generator[bytearray, None, None]:
    """Whole lines of CSV."""
    selected, lines = ", ".join(column.sql for column in columns), bytearray()
    with connection.cursor().copy(f"COPY (SELECT 0, {selected} {rows}) TO STDOUT (FORMAT csv)") as copy:
        for line in copy:
            lines += line
            if len(lines) >= _COPIED_BYTES:
                yield lines
                lines = bytearray()
    if lines:
        yield lines


def parsed(columns: Sequence[SqlColumn], lines: bytearray) -> Piece:
    """Each line starts with a 0, so that none is empty or starts with a byte-order mark."""
    types = {str(i): pa.large_string() if c.kind == "text" else pa.float64() for i, c in enumerate(columns)}
    table = csv.read_csv(
        pa.py_buffer(lines),
        csv.ReadOptions(column_names=["", *types], block_size=len(lines) + 1, use_threads=False),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(
            column_types=types,
            include_columns=list(types),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    return from_arrays(table.columns)
