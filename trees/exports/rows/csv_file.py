"""Rows as a CSV file, in which text stays text when a spreadsheet opens it."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from trees.base.progress import Progress
from trees.exports.rows.typed_cells import in_seconds
from trees.sources.cells import Cells
from trees.sources.values.arrow_columns import as_text

_VALUES_PER_PIECE = 2_000_000
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# Signs alone, or one amount with its sign, such as -1,250.50, -$5 or +2.5 %. No spreadsheet runs these.
_HARMLESS = r"^\s*([+-]+|[+-]\p{Sc}?[.,]?\d[\d.,]*([eE][+-]?\d+)?( ?[%\p{Sc}])?)\s*$"


def write_csv(file: BinaryIO, cells: Cells, progress: Progress) -> None:
    table = pa.table(list(map(_in_plain_units, cells.columns.columns)), names=cells.columns.column_names)

    def batches() -> Iterator[pa.RecordBatch]:
        n_written = 0
        for batch in table.to_batches(_VALUES_PER_PIECE // table.num_columns + 1):
            progress("Writing the rows", n_written / max(1, len(table)))
            yield batch
            n_written += len(batch)

    file.writelines(csv_pieces(table.column_names, (batch.columns for batch in batches())))


def csv_pieces(names: list[str], batches: Iterable[list[pa.Array]]) -> Iterator[bytes]:
    """The header, and then each batch of columns."""
    yield codecs.BOM_UTF8 + _lines([pa.array([name]) for name in names])  # or Excel takes the local code page
    yield from map(_lines, batches)


def _lines(columns: list[pa.Array]) -> bytes:
    lines = pa.BufferOutputStream()
    batch = pa.record_batch(list(map(_spelt, columns)), names=[""] * len(columns))
    pyarrow.csv.write_csv(batch, lines, pyarrow.csv.WriteOptions(include_header=False))
    return bytes(lines.getvalue())


def _in_plain_units(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Times without parts of a second that no row has, and durations in seconds, as they are read."""
    kind = column.type
    if pa.types.is_duration(kind):
        return in_seconds(column)
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        for unit in ("s", "ms"):
            coarser = pa.timestamp(unit, kind.tz) if pa.types.is_timestamp(kind) else pa.time32(unit)
            with suppress(pa.ArrowInvalid):
                return column.cast(coarser)
    return column


def _spelt(values: pa.Array) -> pa.Array:
    kind, types = values.type, pa.types
    if types.is_dictionary(kind):
        if len(values.dictionary) > len(values):
            return _spelt(values.dictionary_decode())
        return _spelt(values.dictionary).take(values.indices)
    if types.is_integer(kind) or types.is_floating(kind) or types.is_temporal(kind):
        return values
    if types.is_boolean(kind):
        return pc.if_else(values, "True", "False")
    return _without_formulas(as_text(values))


def _without_formulas(texts: pa.Array) -> pa.Array:
    """With an apostrophe before whatever a spreadsheet would take for a formula."""
    is_formula = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(is_formula).as_py():
        return texts
    is_formula = pc.and_not(is_formula, pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(is_formula, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
