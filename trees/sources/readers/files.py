"""Files -> tables: the format's reader gives raw columns, and one step types them."""

from pathlib import Path

from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress, within
from trees.sources.columns import Table
from trees.sources.options import NO_OPTIONS, ReadOptions
from trees.sources.readers.delimited import read_delimited
from trees.sources.readers.formats import STATISTICS_FILES, WORKBOOKS, find_format
from trees.sources.readers.parquet import read_parquet
from trees.sources.readers.unpacking import NOT_A_TABLE, as_utf8, unpack
from trees.sources.readers.workbooks import read_workbook
from trees.sources.values.raw import RawTable
from trees.sources.values.typing_step import type_table

_READING = 0.8  # its share of the whole job
_STRAY_NULS = 8  # more than this at the start, and it is not text


def read_file(
    path: str | Path,
    options: ReadOptions = NO_OPTIONS,
    progress: Progress = no_progress,
    default_decimal: str | None = None,
    *,
    keep_cells: bool = False,
) -> Table:
    """The format is told from the content, whatever the file is called. It may be a pipe."""
    progress("Opening the file", 0)
    raw = _read_raw(Path(path), options, within(progress, 0, _READING), keep_cells=keep_cells)
    if options.sheet and "sheet" not in raw.reading:
        raw.notes.append("The file has no sheets, so the choice of sheet was not used.")
    typing = within(progress, _READING, 1)
    return type_table(raw, options, typing, default_decimal=default_decimal, keep_cells=keep_cells)


def _read_raw(path: Path, options: ReadOptions, progress: Progress, *, keep_cells: bool) -> RawTable:
    try:
        content, packing = unpack(path)
    except OSError as error:
        raise InputError(f"Cannot open {path.name}: {error.strerror or error}.") from error
    if not content:
        raise InputError("The file is empty.")
    if (kind := find_format(content)) == "parquet":
        raw = read_parquet(content, progress, keep_cells=keep_cells)
    elif kind in WORKBOOKS:
        raw = read_workbook(content, kind, options, progress, keep_cells=keep_cells)
    elif kind in STATISTICS_FILES:
        from trees.sources.readers.statistics_files import read_statistics  # pyreadstat is slow to import

        raw = read_statistics(content, kind, options, progress, keep_cells=keep_cells)
    else:
        content, encoding, notes = as_utf8(content, options.encoding)
        if content.count(0, 0, 4096) > _STRAY_NULS:
            raise InputError(NOT_A_TABLE)
        raw = read_delimited(content, options, progress, keep_cells=keep_cells)
        raw.notes[:0] = notes
        raw.reading["encoding"] = encoding
    if packing:
        raw.reading["compression"] = packing
    return raw
