"""Files -> tables."""

from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from trees.chaid.progress import Progress, no_progress
from trees.sources.columns import Table
from trees.sources.options import NO_OPTIONS, ReadOptions
from trees.sources.raw import RawTable, raw_text
from trees.sources.typing_step import type_table


def read_file(path: str | Path, options: ReadOptions = NO_OPTIONS, progress: Progress = no_progress) -> Table:
    types = dict.fromkeys(csv.open_csv(path).schema.names, pa.string())
    table = csv.read_csv(path, convert_options=csv.ConvertOptions(column_types=types))
    raw = RawTable(len(table), table.column_names, [raw_text(column) for column in table.columns])
    return type_table(raw, options, progress)
