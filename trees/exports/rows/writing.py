"""The one writer of a user's rows, for a scored table, a node's rows and a sample."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress
from trees.exports.rows.csv_file import write_csv
from trees.exports.rows.parquet_file import write_parquet
from trees.exports.rows.sav_file import write_sav
from trees.exports.rows.xlsx_file import write_xlsx
from trees.sources.cells import Cells
from trees.sources.columns import Column
from trees.sources.replacing import replacing
from trees.sources.values.decoding import decoded
from trees.sources.values.typing_step import unique_names

Writer = Callable[[BinaryIO, Cells, Progress], None]

# By the ending of the file's name.
WRITERS: dict[str, Writer] = {
    ".csv": write_csv,
    ".xlsx": write_xlsx,
    ".sav": write_sav,
    ".parquet": write_parquet,
}


def writer_for(path: str | Path) -> Writer:
    """A name without an ending, such as /dev/stdout, gets CSV."""
    ending = Path(path).suffix.lower() or ".csv"
    if ending not in WRITERS:
        *others, last = WRITERS
        raise InputError(
            f"Rows cannot be written as a {ending} file. "
            f"Give a name that ends in {', '.join(others)} or {last}."
        )
    return WRITERS[ending]


def write_rows(
    path: str | Path, cells: Cells, added: Sequence[Column] = (), progress: Progress = no_progress
) -> None:
    """The cells, and then the `added` columns, which take other names if the cells have theirs."""
    write, own = writer_for(path), cells.columns.column_names
    names = unique_names([*own, *(column.field.name for column in added)])[0]
    if any(own):
        names[: len(own)] = own
    columns = pa.table([*cells.columns.columns, *map(decoded, added)], names=names)
    with replacing(path) as file:
        write(file, replace(cells, columns=columns), progress)
