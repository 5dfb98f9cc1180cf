"""Columns as the source has them, before spellings are merged and missing codes blanked."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from trees.chaid.progress import Progress, no_progress, within
from trees.chaid.variable import MISSING, number_label
from trees.sources.columns import Column, Field, Table
from trees.sources.frames import from_pandas_series, from_polars_series
from trees.sources.options import ReadOptions
from trees.sources.readers.collectors import Collector, TextCollector
from trees.sources.readers.delimited import collect_columns, is_empty
from trees.sources.readers.files import read_raw
from trees.sources.readers.text_layout import find_layout
from trees.sources.readers.unpacking import to_utf8, unpack
from trees.sources.values.arrow_columns import from_arrow
from trees.sources.values.coding import as_printed, recode
from trees.sources.values.labels import tidy
from trees.sources.values.lazy_labels import PackedLabels
from trees.sources.values.raw import RawColumn, RawNumbers, RawTable, RawText, raw_text
from trees.sources.values.typing_step import type_table, unique_names


def read_twice(
    path: Path, options: ReadOptions, progress: Progress, usual_decimal: str | None
) -> tuple[Table, Table]:
    """The file's table, and the same rows as they are written."""
    raw = read_raw(path, options, within(progress, 0, 0.8))
    names = unique_names(raw.names)[0]
    columns = zip(names, _restored(raw, path, options), strict=True)
    written = Table(raw.n_rows, {name: _column(name, column) for name, column in columns})
    return type_table(raw, options, within(progress, 0.8, 1), usual_decimal=usual_decimal), written


def frame_column(frame: Any, name: str, given: Collection[Any]) -> Column:
    """`given` are the frame's own names, of which `name` is one as a table has it."""
    position = unique_names(list(map(str, given)))[0].index(name)
    if hasattr(frame, "iloc"):
        return _column(name, from_pandas_series(frame.iloc[:, position]))
    is_polars = hasattr(frame, "to_series")
    return _column(
        name, from_polars_series(frame.to_series(position)) if is_polars else from_arrow(frame[position])
    )


def without_codes(column: Column, missing: Collection[str]) -> Column:
    """A text column with these values missing."""
    if not missing or column.field.labels is None:
        return column
    codes = [MISSING if tidy(text) in missing else code for code, text in enumerate(column.field.labels)]
    return replace(column, data=recode(column.data, np.array(codes), len(codes)))


def _restored(raw: RawTable, path: Path, options: ReadOptions) -> list[RawColumn]:
    """The raw columns, with what a reader has already made of some of them undone."""
    if raw.reading.get("format") == "csv" and any(isinstance(each, RawNumbers) for each in raw.columns):
        text = to_utf8(unpack(path)[0], options.encoding)[0]
        layout = find_layout(text, options)
        collectors: list[Collector] = [TextCollector() for _ in layout.names]
        found = zip(layout.names, collect_columns(text, layout, collectors, no_progress)[0], strict=True)
        return [column for name, column in found if column and (name.strip() or not is_empty(column))]
    columns = list(raw.columns)
    if declared := {raw.names[i]: i for i, about in enumerate(raw.descriptions) if about.missing}:
        from trees.sources.readers.statistics_files import read_cells  # pyreadstat is slow to import

        cells = read_cells(unpack(path)[0], raw.reading["format"], options, usecols=list(declared))[0]
        for name, i in declared.items():
            column = columns[i]
            if isinstance(column, RawText) or column.kind != "date":
                mark = "" if isinstance(column, RawText) else "."  # before the letter of Stata's `.a`
                columns[i] = raw_text(pa.array([_spelt(cell, mark) for cell in cells[name]], pa.string()))
    return columns


def _spelt(cell: str | float | None, mark: str) -> str | None:
    if isinstance(cell, str):
        return mark + cell
    return None if cell is None or np.isnan(cell) else number_label(cell)


def _column(name: str, raw: RawColumn) -> Column:
    if isinstance(raw, RawNumbers):
        values = as_printed(pa.array(raw.values)) if raw.values.dtype == np.float32 else raw.values
        numbers = np.ascontiguousarray(values, np.float64)
        return Column(Field(name, raw.kind, int(np.isnan(numbers).sum()), None), numbers)
    texts = pa.concat_arrays([raw.values.cast(pa.large_string())])  # which starts at its buffers' start
    _, offsets, text = texts.buffers()
    labels = PackedLabels(
        np.frombuffer(offsets, np.int64, len(texts) + 1), np.frombuffer(text or b"", np.uint8)
    )
    return Column(Field(name, "text", int(np.count_nonzero(raw.codes < 0)), labels), raw.codes)
