"""Raw columns: what every format's reader hands to the one typing step."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trees.base.variable import MISSING, Kind, Level
from trees.counting.codes import code_type
from trees.sources.cells import Description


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
    encoded = pc.dictionary_encode(texts)
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    return RawText(encoded.dictionary, dictionary_codes(encoded))


def dictionary_codes(encoded: pa.DictionaryArray) -> NDArray[np.signedinteger[Any]]:
    indices = encoded.indices
    if indices.null_count:
        indices = indices.cast(pa.int32()).fill_null(MISSING)
    return np.asarray(indices.to_numpy(), code_type(len(encoded.dictionary)))
