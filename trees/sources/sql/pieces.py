"""Rows on their way from a database: some thousands at a time, column by column."""

from collections.abc import Generator, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.variable import Kind
from trees.sources.values.joining import joined_texts
from trees.sources.values.raw import RawColumn, RawNumbers, RawText, raw_text

Values = RawText | NDArray[np.float64]  # of one column; numbers and dates have NaN for missing
Piece = list[Values]

# Large enough that the work on each column of a piece is worth its overhead, and some 20 MB.
_VALUES_PER_PIECE = 4_000_000
_MOST_ROWS = 250_000


def rows_per_piece(n_columns: int) -> int:
    return min(_MOST_ROWS, max(1_000, _VALUES_PER_PIECE // n_columns))


def n_rows_in(piece: Piece) -> int:
    first = piece[0]
    return len(first.codes if isinstance(first, RawText) else first)


def from_arrays(arrays: Iterable[pa.ChunkedArray]) -> Piece:
    """Each holds doubles or text."""
    return [np.asarray(each.to_numpy()) if each.type == pa.float64() else raw_text(each) for each in arrays]


def from_batches(
    batches: Iterable[Sequence[Sequence[Any]]], are_text: Sequence[bool]
) -> Generator[Piece, None, None]:
    """From a driver's rows of Python values."""
    held: list[list[pa.Array]] = []
    n_rows = 0
    for batch in batches:
        held.append(list(map(_array, zip(*batch, strict=True), are_text)))
        if (n_rows := n_rows + len(batch)) >= rows_per_piece(len(are_text)):
            yield from_arrays(map(pa.chunked_array, zip(*held, strict=True)))
            held, n_rows = [], 0
    if held:
        yield from_arrays(map(pa.chunked_array, zip(*held, strict=True)))


def _array(values: Sequence[Any], is_text: bool) -> pa.Array:
    try:
        return pa.array(values, pa.large_string() if is_text else pa.float64())
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        if is_text:
            raise
        # SQLite keeps anything in any column. What no double can hold casts doubt on the column's reading.
        return pa.array(np.full(len(values), np.inf))


def joined(parts: Sequence[Values]) -> Values:
    """One column of several pieces."""
    if len(parts) == 1:
        return parts[0]
    if texts := [part for part in parts if isinstance(part, RawText)]:
        return joined_texts(texts)
    return np.concatenate([part for part in parts if not isinstance(part, RawText)])


def as_raw(values: Values, kind: Kind) -> RawColumn:
    return values if isinstance(values, RawText) else RawNumbers(values, kind)
