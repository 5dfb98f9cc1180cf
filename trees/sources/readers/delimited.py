"""Delimited text -> raw columns, a batch of rows at a time."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.base.wording import counted, quoted
from trees.sources.options import ReadOptions
from trees.sources.readers.collectors import CODED, Collector, TextCollector, choose_collector
from trees.sources.readers.layout import Body, extent
from trees.sources.readers.short_rows import Handler, with_short_rows
from trees.sources.readers.text_layout import NO_ROWS, TextLayout, find_layout
from trees.sources.values.raw import RawColumn, RawTable, RawText

_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN = 1 << 22, 1 << 13
_CELLS_PER_SLOW_BATCH = 500_000


def read_delimited(text: bytes, options: ReadOptions, progress: Progress, *, keep_cells: bool) -> RawTable:
    """`text` is UTF-8."""
    layout = find_layout(text, options)
    is_long = layout.end - layout.start > _BLOCK_BYTES
    collectors = [choose_collector(layout, i, options, is_long=is_long) for i in range(len(layout.names))]
    kept: list[list[pa.Array]] = []
    found, tally = _collect_columns(text, layout, collectors, progress, kept if keep_cells else None)
    if any(column is None for column in found):
        collectors = [
            choose_collector(layout, i, options, is_long=is_long) if column else TextCollector()
            for i, column in enumerate(found)
        ]
        found.clear()
        found, tally = _collect_columns(text, layout, collectors, lambda stage, share: progress(stage, 1))
    if text.find(b'"', layout.start) >= 0 and any(_spans_lines(column, layout) for column in found):
        for _ in layout.records(text, strict=True):
            pass

    names, columns, cells, notes = [], [], [], list(layout.notes)
    for position, (name, column) in enumerate(zip(layout.names, found, strict=True)):
        if column and (name.strip() or not _is_empty(column)):
            names.append(name)
            columns.append(column)
            if kept:
                cells.append(pa.chunked_array([batch[position] for batch in kept]))
    for count, noun, sentence in (
        (len(found) - len(columns), "column", "Left out {} with neither a name nor values."),
        (tally["blank"], "blank row", "Left out {}."),
        (tally["header"], "row", "Left out {} repeating the header."),
        (tally["short"], "short row", "The absent last cells of {} were read as missing."),
    ):
        if count:
            notes.append(sentence.format(counted(count, noun)))
    delimiter = layout.delimiter if len(layout.names) > 1 else None
    reading = {"format": "csv", "delimiter": delimiter, "header_row": layout.header_row}
    return RawTable(tally["rows"], names, columns, notes, reading, cells=cells)


def _collect_columns(
    text: bytes,
    layout: TextLayout,
    collectors: list[Collector],
    progress: Progress,
    kept: list[list[pa.Array]] | None = None,
) -> tuple[list[RawColumn | None], Counter[str]]:
    """Each batch of cells is also added to `kept`."""
    tally: Counter[str] = Counter()
    schema = pa.schema((str(i), collector.arrow_type) for i, collector in enumerate(collectors))
    unwanted = _unwanted_rows(layout)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        adding: Iterator[None] = iter(())
        for batch, share in _batches(text, layout, schema, tally):
            progress("Reading the rows", min(share, 1))
            columns = _data_rows(batch.columns, unwanted, tally)
            if kept is not None:
                kept.append(columns)
            list(adding)  # the last batch was collected while this one was parsed
            adding = pool.map(lambda collector, column: collector.add(column), collectors, columns)
        list(adding)
    if not tally["rows"]:
        raise InputError(NO_ROWS)
    pa.default_memory_pool().release_unused()
    return [collectors.pop(0).finish() for _ in range(len(collectors))], tally


def _batches(
    text: bytes, layout: TextLayout, schema: pa.Schema, tally: Counter[str]
) -> Iterator[tuple[pa.RecordBatch, float]]:
    """Batches and the share read, by the quickest parser that can take the rows."""
    block = max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * len(schema))

    def parse(rows: pa.Buffer, on_uneven: Handler | None) -> Iterator[pa.RecordBatch]:
        yield from csv.open_csv(
            pa.BufferReader(rows),
            csv.ReadOptions(column_names=schema.names, block_size=block, use_threads=False),
            csv.ParseOptions(
                delimiter=layout.delimiter, newlines_in_values=b'"' in text, invalid_row_handler=on_uneven
            ),
            csv.ConvertOptions(
                column_types=schema, null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        )

    rows, n_read, n_blocks = pa.py_buffer(text)[layout.start : layout.end], 0, 0
    for even in () if layout.spaced else (True, False):
        with suppress(pa.ArrowInvalid):
            for batch in (
                parse(rows, None)
                if even
                else with_short_rows(rows, parse, layout.delimiter, extent(layout.names), n_read, tally)
            ):
                n_read, n_blocks = n_read + len(batch), n_blocks + 1
                yield batch, n_blocks * block / len(text)
            return
    yield from _uneven_batches(text, layout, schema, tally, n_read)


def _uneven_batches(
    text: bytes, layout: TextLayout, schema: pa.Schema, tally: Counter[str], n_read: int
) -> Iterator[tuple[pa.RecordBatch, float]]:
    width, n_named = len(schema), extent(layout.names)
    records = islice((record for record in layout.records(text) if record.cells), n_read, None)
    while some := list(islice(records, _CELLS_PER_SLOW_BATCH // width)):
        flat: list[str] = []
        for record in some:
            cells = record.cells
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise InputError(
                        f"Line {record.line:,} has {extent(cells)} cells, but the header has {width}: "
                        f"{quoted(layout.delimiter.join(cells))}. Put quotation marks around a cell that "
                        "contains the delimiter, or set the delimiter or the header row."
                    )
                tally["short"] += len(cells) < n_named and bool("".join(cells).strip())
                cells = (cells + [""] * width)[:width]
            flat += cells
        texts = pa.array(flat, pa.string())
        texts = pc.if_else(pc.equal(texts, ""), None, texts)
        columns = [
            texts.take(np.arange(i, len(flat), width)).cast(kind) for i, kind in enumerate(schema.types)
        ]
        yield pa.record_batch(columns, schema), some[-1].end / len(text)


def _unwanted_rows(layout: TextLayout) -> dict[str, list[str]]:
    """The cells of a blank row, and of the header unless a data row could look like it."""
    unwanted, body = {"blank": [""] * len(layout.names)}, Body(layout.first_rows)
    # Tick-box columns hold their own names.
    foreign = (name.strip() not in body.cells(i) for i, name in enumerate(layout.names) if name.strip())
    if len(layout.names) > 1 and any(foreign):
        unwanted["header"] = layout.names
    return unwanted


def _data_rows(columns: list[pa.Array], unlike: dict[str, list[str]], tally: Counter[str]) -> list[pa.Array]:
    for kind, cells in unlike.items():
        if (unwanted := _rows_like(columns, cells)) is not None:
            tally[kind] += int(unwanted.sum())
            columns = [_keep(column, ~unwanted) for column in columns]
    tally["rows"] += len(columns[0])
    return columns


def _rows_like(columns: list[pa.Array], cells: list[str]) -> NDArray[np.bool_] | None:
    """Which rows hold just these cells, spaces aside; None, quickly, if there are none."""
    alike = np.ones(len(columns[0]), bool)
    for column, cell in sorted(zip(columns, cells, strict=True), key=lambda pair: pair[0].type != CODED):
        coded = column.type == CODED
        same = pc.equal(pc.ascii_trim_whitespace(column.dictionary if coded else column), cell.strip())
        if not same.true_count and not column.null_count:
            return None
        alike &= np.asarray((same.take(column.indices) if coded else same).fill_null(not cell.strip()))
        if not alike.any():
            return None
    return alike


def _keep(column: pa.Array, wanted: NDArray[np.bool_]) -> pa.Array:
    # Coding anew forgets the values of the rows that are left out.
    return column.filter(wanted).cast(pa.string()).cast(column.type)


def _is_empty(column: RawColumn) -> bool:
    return isinstance(column, RawText) and not any(text.strip() for text in column.values[:9].to_pylist())


def _spans_lines(column: RawColumn | None, layout: TextLayout) -> bool:
    """Whether a cell looks like rows that an unclosed quotation mark has swallowed."""
    if not isinstance(column, RawText):
        return False
    delimiter = rf".*\x{ord(layout.delimiter):02x}" if len(layout.names) > 1 else ""
    return bool(pc.match_substring_regex(column.values, rf"[\r\n]{delimiter}").true_count)
