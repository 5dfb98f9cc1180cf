"""A sheet of an Excel or OpenDocument workbook -> raw columns, by way of delimited text.

So a sheet's titles, notes and numbers stored as text are judged by the very rules that a CSV file's are.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from trees.base.errors import InputError
from trees.base.names import find_name
from trees.base.progress import Progress, within
from trees.base.variable import number_label
from trees.base.wording import counted, listed, quoted
from trees.sources.limits import check_width
from trees.sources.options import ReadOptions
from trees.sources.readers.delimited import read_delimited
from trees.sources.readers.text_layout import records
from trees.sources.readers.workbook_archives import DAMAGED, check_archive
from trees.sources.values.raw import RawTable, RawText

_Range = tuple[tuple[int, int], tuple[int, int]]  # the row and column of two corners

_ROWS_PER_STEP = 2_000
_SPELLING = 0.8  # its share of the job


def read_workbook(
    content: bytes, kind: str, options: ReadOptions, progress: Progress, *, keep_cells: bool
) -> RawTable:
    merges = kind != "ods"  # which the library cannot tell
    if kind != "xls":
        check_archive(content)
    sheet, names = _open_sheet(content, options.sheet, merges=merges)
    check_width(sheet.width)
    chosen, notes = sheet.name, list[str]()
    if len(names) > 1 and not options.sheet:
        others = listed([name for name in names if name != chosen])
        notes.append(f"Read the sheet {quoted(chosen)}, the first with data. The workbook also has {others}.")
    if options.header_row and options.header_row > _n_rows(sheet):
        raise InputError(f"The sheet {quoted(chosen)} has no row {options.header_row:,}.")
    rows = _rows(sheet, (merges and sheet.merged_cell_ranges) or [], notes)
    text, doubtful = _as_text(rows, _n_rows(sheet), within(progress, 0, _SPELLING))
    del sheet, rows

    # A cell can hold several lines, and users count the sheet's rows.
    line = options.header_row and next(islice(records(text, ","), options.header_row - 1, None)).line
    try:
        raw = read_delimited(
            text,
            options.replace(delimiter=",", header_row=line),
            within(progress, _SPELLING, 1),
            keep_cells=keep_cells,
        )
    except InputError as error:
        raise InputError(f"Sheet {quoted(chosen)}: {error}{_offer(names)}") from error
    line = raw.reading["header_row"]
    row = line and next(i for i, record in enumerate(records(text, ","), 1) if record.line >= line)
    heading = {"header_row": row, "heading_rows": raw.reading["heading_rows"]}
    raw.reading = {"format": kind, "sheet": chosen, "sheets": names, **heading}
    raw.notes[:0] = notes
    raw.columns = [
        replace(column, decimal=".")
        if isinstance(column, RawText) and pc.is_in(column.values, doubtful).true_count
        else column
        for column in raw.columns
    ]
    return raw


def _open_sheet(content: bytes, wanted: str | None, *, merges: bool) -> tuple[CalamineSheet, list[str]]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in about]
        load = partial(book.get_sheet_by_name, load_merged_cells=merges)
        if wanted:
            sheet = load(_find_sheet(wanted, names))
        else:
            about.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
            sheet = _first_with_data(load(each.name) for each in about)
    except PasswordError as error:
        raise InputError("The workbook is locked with a password. Save a copy without one.") from error
    except BaseException as error:
        # A panic of the Rust library has no class to import.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise InputError(DAMAGED) from error
        raise
    if not sheet.height:
        raise InputError(f"The sheet {quoted(sheet.name)} is empty.{_offer(names)}")
    return sheet, names


def _offer(names: list[str]) -> str:
    return f" The sheets are {listed(names, 30)}." if len(names) > 1 else ""


def _find_sheet(wanted: str, names: list[str]) -> str:
    if (name := find_name(wanted, names)) is None:
        raise InputError(f"There is no sheet {quoted(wanted)}. The workbook has {listed(names, 30)}.")
    return name


def _first_with_data(sheets: Iterator[CalamineSheet]) -> CalamineSheet:
    """Passes over a cover sheet, which has one column or a few cells, if a larger sheet follows."""
    largest = None
    for sheet in sheets:
        if sheet.width > 1 and sheet.height > 5:
            return sheet
        if largest is None or _table_size(sheet) > _table_size(largest):
            largest = sheet
    if largest is None:
        raise InputError("The workbook has no sheet of cells.")
    return largest


def _table_size(sheet: CalamineSheet) -> tuple[bool, int]:
    return sheet.width > 1 and sheet.height > 1, sheet.width * sheet.height


def _n_rows(sheet: CalamineSheet) -> int:
    return sheet.end[0] + 1 if sheet.end else 0


def _as_text(rows: Iterator[list[Any]], n_rows: int, progress: Progress) -> tuple[bytes, pa.Array]:
    """The sheet as CSV, and its true numbers that would be in doubt as text, such as 1.234."""
    doubtful: set[str] = set()

    def spell(cell: Any) -> Any:
        if type(cell) is float:
            text = number_label(cell)
            if text[-4:-3] == "." and 1 <= abs(cell) < 1000:
                doubtful.add(text)
            return text
        if type(cell) is CellError:
            return cell.value
        return number_label(cell.total_seconds()) if type(cell) is timedelta else cell

    stream = io.BytesIO()
    text = io.TextIOWrapper(stream, "utf-8", newline="", write_through=True)
    writer = csv.writer(text)
    for i, row in enumerate(rows):
        if i % _ROWS_PER_STEP == 0:
            progress("Reading the sheet", i / n_rows)
        writer.writerow([cell if type(cell) is str else spell(cell) for cell in row])
    return stream.getvalue(), pa.array(doubtful, pa.large_string())


def _rows(sheet: CalamineSheet, ranges: list[_Range], notes: list[str]) -> Iterator[list[Any]]:
    """From the sheet's first row and its first used column. A merged cell counts for each of its rows."""
    left = sheet.start[1] if sheet.start else 0
    merged: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for (top, column), (bottom, _) in ranges:
        if bottom > top and 0 <= column - left < sheet.width:
            merged[top].append((column - left, bottom))
    if n_merged := sum(map(len, merged.values())):
        notes.append(f"Gave the value of {counted(n_merged, 'merged cell')} to each row that it spans.")
    spanning: list[tuple[int, int, Any]] = []
    rows = cast("Iterator[list[Any]]", sheet.iter_rows(preserve_errors=True))
    for i, row in enumerate(rows):
        if spanning or i in merged:
            spanning = [span for span in spanning if span[1] >= i]
            for column, _, value in spanning:
                row[column] = value
            spanning += [(column, bottom, row[column]) for column, bottom in merged.get(i, ())]
        yield row
