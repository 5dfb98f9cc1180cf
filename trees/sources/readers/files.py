"""Files -> tables: the format's reader gives raw columns, and one step types them."""

from pathlib import Path

from trees.chaid.errors import InputError
from trees.chaid.progress import Progress, no_progress, within
from trees.sources.columns import Table
from trees.sources.limits import check_size
from trees.sources.options import NO_OPTIONS, ReadOptions
from trees.sources.readers.delimited import read_delimited
from trees.sources.readers.formats import STATISTICS_FILES, WORKBOOKS, find_format
from trees.sources.readers.parquet import read_parquet
from trees.sources.readers.unpacking import NOT_A_TABLE, to_utf8, unpack
from trees.sources.readers.workbooks import read_workbook
from trees.sources.values.raw import RawTable
from trees.sources.values.typing_step import type_table

_READING = 0.8  # its share of the whole job
_STRAY_NULS = 8  # more than this at the start, and it is not text


def read_file(path: str | Path, options: ReadOptions = NO_OPTIONS, progress: Progress = no_progress) -> Table:
    """The format is told from the content, whatever the file is called."""
    progress("Opening the file", 0)
    raw = read_raw(Path(path), options, within(progress, 0, _READING))
    if options.sheet and "sheet" not in raw.reading:
        raw.notes.append("The file has no sheets, so the choice of sheet was not used.")
    return type_table(raw, options, within(progress, _READING, 1))


def read_raw(path: Path, options: ReadOptions, progress: Progress) -> RawTable:
    try:
        check_size(path.stat().st_size)
        content, packing = unpack(path)
    except OSError as error:
        raise InputError(f"Cannot open {path.name}: {error.strerror or error}.") from error
    if not content:
        raise InputError("The file is empty.")
    if (kind := find_format(content)) == "parquet":
        raw = read_parquet(content, progress)
    elif kind in WORKBOOKS:
        raw = read_workbook(content, kind, options, progress)
    elif kind in STATISTICS_FILES:
        from trees.sources.readers.statistics_files import read_statistics  # pyreadstat is slow to import

        raw = read_statistics(content, kind, options, progress)
    else:
        content, encoding, notes = to_utf8(content, options.encoding)
        if content.count(0, 0, 4096) > _STRAY_NULS:
            raise InputError(NOT_A_TABLE)
        raw = read_delimited(content, options, progress)
        raw.notes[:0] = notes
        raw.reading["encoding"] = encoding
    if packing:
        raw.reading["compression"] = packing
    return raw
