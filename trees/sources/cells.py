"""A user's own cells: what a file that we write gives back, whatever a tree has made of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.variable import Kind, Level


@dataclass(frozen=True, eq=False)
class Description:
    """What a statistics file says of a column."""

    title: str
    level: Level | None
    labels: Mapping[str | float, str]  # by the value in the file
    missing: tuple[str | float, ...] = ()  # declared codes
    # Of an SPSS file, to write it back: the missing values as it declares them, and the format.
    ranges: tuple[tuple[Any, Any], ...] = ()
    display: str = ""


class ReadAs(NamedTuple):
    """What a column's text was taken for, as in its `Field`."""

    kind: Kind
    notation: str | None
    stored_missing: tuple[str | float, ...]


@dataclass(frozen=True, eq=False)
class Cells:
    """The rows of a table as its source has them: no spelling merged, no missing code blanked.

    A text file's or a sheet's are text. Other sources keep their types, and a statistics file its codes.
    """

    columns: pa.Table  # under the source's own names, which may be empty or repeated
    descriptions: Sequence[Description] = ()  # of the first columns
    read_as: Sequence[ReadAs] = ()  # of a text file's or a sheet's columns

    def __len__(self) -> int:
        return len(self.columns)

    def take(self, rows: NDArray[np.integer[Any]]) -> Self:
        taken = [_widened(column).take(rows) for column in self.columns.columns]
        return replace(self, columns=pa.table(taken, names=self.columns.column_names))


def _widened(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Taking rows joins a column's chunks, whose text together may pass the 2 GB of a plain string array."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    is_risky = column.type == pa.string_view() or (kind == pa.string() and column.num_chunks > 1)
    return column.cast(pa.large_string()) if is_risky else column
