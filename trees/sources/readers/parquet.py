"""Parquet -> raw columns."""

import math
import threading

import pyarrow as pa
from pyarrow import parquet

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.counting.kernels.threads import over_items
from trees.sources.frames import raw_column
from trees.sources.limits import check_size, check_width
from trees.sources.values.coding import as_printed
from trees.sources.values.raw import RawColumn, RawTable

_CELLS_PER_REPORT = 20_000_000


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
        leaves = {about.schema.column(i).path for i in range(about.num_columns)}
        coded, own = [name for name in names if name in leaves], threading.local()

        def read(position: int) -> tuple[RawColumn, pa.ChunkedArray | None]:
            if not hasattr(own, "file"):  # Arrow does not promise that threads may share one
                own.file = parquet.ParquetFile(
                    pa.BufferReader(content), metadata=about, read_dictionary=coded
                )
            cells = own.file.reader.read_column(position)
            column = raw_column(as_printed(cells) if cells.type == pa.float32() else cells)
            return column, cells if keep_cells else None

        found, step = [], max(2, math.ceil(_CELLS_PER_REPORT / about.num_rows))
        for start in range(0, len(names), step):
            progress("Reading the rows", start / len(names))
            found += over_items(read, range(len(names))[start : start + step], 10 * about.num_rows)
    except (pa.ArrowException, OSError) as error:
        raise InputError("The Parquet file is damaged or incomplete.") from error
    columns, cells = map(list, zip(*found, strict=True))
    return RawTable(
        about.num_rows, names, columns, reading={"format": "parquet"}, cells=cells if keep_cells else []
    )
