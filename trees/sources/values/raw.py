"""Raw columns: what every format's reader hands to the one typing step."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.variable import MISSING, Kind, Level
from trees.counting.codes import code_type
from trees.sources.cells import Description
from trees.sources.values.text_bytes import one_array, text_bytes

_FIRST_ROOM = 1 << 12  # for distinct texts; a small table stays in the cache


@dataclass(frozen=True, eq=False)
class RawText:
    """A column of text that is coded but not yet typed: it may turn out to be numbers or dates."""

    values: pa.Array  # distinct, without nulls
    codes: NDArray[Any]  # for each row, a position in `values`, or MISSING
    level: Level | None = None  # `ordinal` keeps the order of `values`
    all_used: bool = True  # False if some of the values may occur in no row
    decimal: str | None = None  # the decimal mark, if the source is sure of it
    counts: NDArray[np.int64] | None = None  # the rows with each value, where `codes` lists each just once


@dataclass(frozen=True, eq=False)
class RawNumbers:
    """A column of numbers or dates, in which missing codes are still to be found."""

    values: NDArray[Any]  # for each row; NaN for missing
    kind: Kind = "number"
    level: Level | None = None
    # Where the reader has already turned text into these numbers, what it found:
    stored_missing: tuple[str | float, ...] = ()
    notes: tuple[str, ...] = ()
    decimal: str | None = None
    is_formatted: bool = False
    codes: NDArray[Any] | None = None  # if `values` are not by row: for each row, a position among them

    def by_row(self) -> NDArray[Any]:
        return self.values if self.codes is None else self.values[self.codes]


RawColumn = RawText | RawNumbers


@dataclass(eq=False)
class RawTable:
    """What a reader has found in its source, for `type_table`."""

    n_rows: int
    names: list[str]  # as in the source: maybe empty or repeated
    columns: list[RawColumn]
    notes: list[str] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)
    descriptions: list[Description] = field(default_factory=list)  # one for each column, or none
    # If they were asked for, and the reader has them more exactly than `columns` do: each column's cells.
    cells: list[pa.Array | pa.ChunkedArray] = field(default_factory=list)


def raw_text(texts: pa.Array | pa.ChunkedArray) -> RawText:
    """The values are in the order in which they first appear."""
    from trees.sources.values.kernels.texts import NO_ROOM, code_texts  # numba is slow to import

    texts = one_array(texts)
    n_rows, (offsets, text) = len(texts), text_bytes(texts)
    if len(text) < 8:
        text = np.pad(text, (0, 8))
    words = np.ndarray(len(text) - 7, np.uint64, text, strides=(1,))
    valid = np.frombuffer(texts.buffers()[0] if texts.null_count else b"", np.uint8)
    codes, room, n_codes = np.empty(n_rows, np.int32), _FIRST_ROOM, NO_ROOM
    while n_codes == NO_ROOM:
        table, firsts = np.zeros(1 << (3 * room // 2).bit_length(), np.int32), np.empty(room, np.int32)
        n_codes = code_texts(
            offsets, words, valid, texts.offset, table, np.empty(room, np.uint64), firsts, codes
        )
        room = min(16 * room, n_rows)
    values = texts if n_codes == n_rows else texts.take(firsts[:n_codes])
    return RawText(values, codes.astype(code_type(n_codes), copy=False))


def dictionary_codes(encoded: pa.DictionaryArray) -> NDArray[np.signedinteger[Any]]:
    indices = encoded.indices
    if indices.null_count:
        indices = indices.cast(pa.int32()).fill_null(MISSING)
    return np.asarray(indices.to_numpy(), code_type(len(encoded.dictionary)))
