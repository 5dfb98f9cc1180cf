"""Rows as one sheet of an Excel workbook, in which text is never a formula or a link."""

import math
from collections.abc import Callable
from datetime import date
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.base.wording import quoted
from trees.exports.rows.typed_cells import as_doubles, in_seconds, typed_columns
from trees.exports.sheet_text import CELL_UNITS, fits_a_cell, write_text
from trees.sources.cells import Cells
from trees.sources.values.arrow_columns import as_text

MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384  # below the heading
_FIRST_DAY = date(1900, 3, 1)  # Excel has no days before 1900, and counts a 29 February in that year
_VALUES_PER_PIECE = 100_000
_INSTEAD = "Write a .csv or .parquet file instead."


def check_fits(n_rows: int, n_columns: int = 0) -> None:
    for n, most, noun in ((n_rows, MOST_ROWS, "rows"), (n_columns, MOST_COLUMNS, "columns")):
        if n > most:
            raise InputError(f"An Excel sheet holds {most:,} {noun}, and these are {n:,}. {_INSTEAD}")


def write_xlsx(file: BinaryIO, cells: Cells, progress: Progress) -> None:
    names = cells.columns.column_names
    check_fits(len(cells), len(names))
    table = pa.table(list(map(_for_excel, typed_columns(cells))), names=names)
    for name, column in zip(names, table.columns, strict=True):
        _check_length(name, column)
    with TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet, bold = book.add_worksheet("Rows"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for position, (name, column) in enumerate(zip(names, table.columns, strict=True)):
            least = 19 if pa.types.is_timestamp(column.type) else 11  # or a date shows as ####
            sheet.set_column(position, position, min(max(len(name) + 2, least), 40))
            write_text(sheet, 0, position, name, bold)
        writers, row = [_writer(book, sheet, column.type) for column in table.columns], 0
        for batch in table.to_batches(_VALUES_PER_PIECE // len(names) + 1):
            progress("Writing the rows", row / max(1, len(table)))
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                row += 1
                for position, value in enumerate(values):
                    if value is not None and value != "":
                        writers[position](row, position, value)
        book.close()


def _for_excel(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text, for what Excel cannot hold as it is: a long number, a time with its zone, an early date."""
    kind, types = column.type, pa.types
    if (numbers := as_doubles(column)) is not None:
        return numbers
    if types.is_duration(kind):
        return in_seconds(column)
    if types.is_time(kind):
        return column.cast(pa.time64("us"), safe=False)
    if types.is_date(kind) or (types.is_timestamp(kind) and not kind.tz):
        days = column.cast(pa.date32(), safe=False)
        if not pc.any(pc.or_(pc.less(days, _FIRST_DAY), pc.greater(days, date.max))).as_py():
            return days if types.is_date(kind) else column.cast(pa.timestamp("us"), safe=False)
    return column if types.is_boolean(kind) else as_text(column)


def _check_length(name: str, column: pa.ChunkedArray) -> None:
    long = [name]
    if column.type == pa.large_string():
        long += column.filter(pc.greater(pc.utf8_length(column), CELL_UNITS // 2)).to_pylist()
    if not all(map(fits_a_cell, long)):
        raise InputError(
            f"An Excel cell holds {CELL_UNITS:,} characters, and column {quoted(name)} has a longer text. "
            + _INSTEAD
        )


def _writer(book: Any, sheet: Any, kind: pa.DataType) -> Callable[[int, int, Any], object]:
    def write_number(row: int, column: int, value: float) -> None:
        if math.isfinite(value):
            sheet.write_number(row, column, value)
        elif math.isinf(value):
            sheet.write_string(row, column, str(value))

    if pa.types.is_floating(kind):
        return write_number
    if pa.types.is_boolean(kind):
        return lambda *cell: sheet.write_boolean(*cell)
    if pa.types.is_temporal(kind):
        day, time = "yyyy-mm-dd" * (not pa.types.is_time(kind)), "hh:mm:ss" * (not pa.types.is_date(kind))
        style = book.add_format({"num_format": f"{day} {time}".strip()})
        return lambda *cell: sheet.write_datetime(*cell, style)
    return lambda *cell: write_text(sheet, *cell)
