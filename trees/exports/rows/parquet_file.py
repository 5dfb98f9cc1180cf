"""Rows as a Parquet file."""

from typing import BinaryIO

import pyarrow as pa
from pyarrow import parquet

from trees.base.progress import Progress
from trees.exports.rows.typed_cells import typed_columns
from trees.sources.cells import Cells
from trees.sources.values.typing_step import unique_names


def write_parquet(file: BinaryIO, cells: Cells, progress: Progress) -> None:
    progress("Writing the rows", 0)
    names = cells.columns.column_names
    if len(set(names)) < len(names):  # which its readers refuse
        names = unique_names(names)[0]
    parquet.write_table(pa.table(list(typed_columns(cells)), names=names), file)
