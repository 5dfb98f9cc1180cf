"""Parquet -> raw columns."""

import pyarrow as pa
from pyarrow import parquet

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.sources.limits import check_size, check_width
from trees.sources.values.arrow_columns import from_arrow
from trees.sources.values.coding import as_printed
from trees.sources.values.raw import RawTable


def read_parquet(content: bytes, progress: Progress, *, keep_cells: bool) -> RawTable:
    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        about, names = file.metadata, file.schema_arrow.names
        check_width(len(names))
        check_size(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        check_size(about.num_rows * len(names))  # repeated values pack into almost nothing
        if not about.num_rows or not names:
            raise InputError("The file has no rows of data.")
        # Text stays coded, so a long label that is repeated is held once.
        leaves = [about.schema.column(i).path for i in range(about.num_columns)]
        coded = [name for name in names if name in leaves]
        file = parquet.ParquetFile(pa.BufferReader(content), metadata=about, read_dictionary=coded)
        columns, cells = [], []
        for position in range(len(names)):
            progress("Reading the rows", position / len(names))
            column = file.reader.read_column(position)
            if keep_cells:
                cells.append(column)
            columns.append(from_arrow(as_printed(column) if column.type == pa.float32() else column))
    except (pa.ArrowException, OSError) as error:
        raise InputError("The Parquet file is damaged or incomplete.") from error
    return RawTable(about.num_rows, names, columns, reading={"format": "parquet"}, cells=cells)
