"""Delimited text -> raw columns, without its blank rows and repeats of the header."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.base.wording import counted
from trees.sources.cells import Description
from trees.sources.options import ReadOptions
from trees.sources.readers.body import Body
from trees.sources.readers.heading import NO_ROWS
from trees.sources.readers.parsing import Parser
from trees.sources.readers.text_layout import TextLayout, find_layout, with_plain_quotes
from trees.sources.values.numbers import read_numbers
from trees.sources.values.raw import RawColumn, RawTable, RawText
from trees.sources.values.typing_step import from_cells

_CODED = pa.dictionary(pa.int32(), pa.string())
_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN, _LARGEST_BLOCK = 1 << 22, 1 << 13, 2**31 - 1


def read_delimited(text: bytes, options: ReadOptions, progress: Progress, *, keep_cells: bool) -> RawTable:
    """`text` is UTF-8."""
    text = with_plain_quotes(text)
    layout = find_layout(text, options)
    block_size = max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * len(layout.names))
    try:
        cells, tally = _read_cells(text, layout, options, block_size, progress)
    except pa.ArrowInvalid:  # a row that no block holds
        layout.check_quotes(text)
        cells, tally = _read_cells(text, layout, options, min(len(text), _LARGEST_BLOCK), progress)
    kept = list(cells) if keep_cells else []

    def raw_column(position: int) -> RawColumn:
        column, cells[position] = cells[position], None  # so that each is freed once it is done
        return from_cells(column, options)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        columns = list(pool.map(raw_column, range(len(cells))))
    pa.default_memory_pool().release_unused()
    if text.find(b'"', layout.start) >= 0 and any(_spans_lines(column, layout) for column in columns):
        layout.check_quotes(text)

    used = [i for i, name in enumerate(layout.names) if name.strip() or not _is_empty(columns[i])]
    counts = (
        (len(columns) - len(used), "column", "Left out {} with neither a name nor values."),
        (tally["blank"], "blank row", "Left out {}."),
        (tally["header"], "row", "Left out {} repeating the header."),
        (tally["short"], "short row", "The absent last cells of {} were read as missing."),
    )
    delimiter = layout.delimiter if len(layout.names) > 1 else None
    heading = layout.heading
    return RawTable(
        tally["rows"],
        [layout.names[i] for i in used],
        [columns[i] for i in used],
        layout.notes + [sentence.format(counted(n, noun)) for n, noun, sentence in counts if n],
        {"format": "csv", "delimiter": delimiter, "header_row": heading.header_row}
        | {"heading_rows": len(heading.levels)},
        [Description(heading.titles[i], None, {}) for i in used] if heading.titles else [],
        cells=[kept[i] for i in used] if keep_cells else [],
    )


def _read_cells(
    text: bytes, layout: TextLayout, options: ReadOptions, block_size: int, progress: Progress
) -> tuple[list[pa.ChunkedArray], Counter[str]]:
    """Each column's cells, and how many rows were kept, blank, short or repeats of the header."""
    is_long = layout.end - layout.start > _BLOCK_BYTES
    as_is = [is_long and _seldom_repeats(layout, i, options) for i in range(len(layout.names))]
    parser, unwanted = Parser(text, layout, block_size), _unwanted_rows(layout)
    tally, coding = Counter[str](), []

    def coded(batch: pa.RecordBatch) -> list[pa.Array]:
        pairs = zip(batch.columns, as_is, strict=True)
        return _data_rows(
            [each if plain else each.dictionary_encode() for each, plain in pairs], unwanted, tally
        )

    with ThreadPoolExecutor(1) as pool:  # a batch is coded while the next is parsed
        for batch in parser:
            coding.append(pool.submit(coded, batch))
            coding[max(0, len(coding) - 3)].result()  # so that uncoded batches do not gather in memory
            progress("Reading the rows", min(len(coding) * block_size / len(text), 1))
    batches = [each.result() for each in coding]
    if not tally["rows"]:
        raise InputError(NO_ROWS)
    tally["short"] = parser.n_short
    return [pa.chunked_array(pieces) for pieces in zip(*batches, strict=True)], tally


def _seldom_repeats(layout: TextLayout, column: int, options: ReadOptions) -> bool:
    """Whether a column starts like amounts or identifiers, which are slow to code. Only speed is at stake."""
    cells = {row[column] for row in layout.heading.first_rows if column < len(row)}
    if len(cells) <= 0.7 * len(layout.heading.first_rows):
        return False
    numbers = read_numbers(pa.array(sorted(cells), pa.string()), options.decimal or ".", options.missing)
    return not numbers.ambiguous if numbers else len(cells) == len(layout.heading.first_rows)


def _unwanted_rows(layout: TextLayout) -> dict[str, list[str]]:
    """The cells of a blank row, and of the header unless a data row could look like it."""
    unwanted, body = {"blank": [""] * len(layout.names)}, Body(layout.heading.first_rows)
    for top in layout.heading.levels[:1]:
        header = top + [""] * (len(layout.names) - len(top))
        # Tick-box columns hold their own names.
        columns = ((name.strip(), body.cells(i)) for i, name in enumerate(header))
        foreign = (name and cells and name not in cells for name, cells in columns)
        if len(header) > 1 and any(foreign):
            unwanted["header"] = header
    return unwanted


def _data_rows(
    columns: list[pa.Array], unwanted: dict[str, list[str]], tally: Counter[str]
) -> list[pa.Array]:
    for kind, cells in unwanted.items():
        if (found := _rows_like(columns, cells)) is not None:
            tally[kind] += int(found.sum())
            columns = [_keep(column, ~found) for column in columns]
    tally["rows"] += len(columns[0])
    return columns


def _rows_like(columns: list[pa.Array], cells: list[str]) -> NDArray[np.bool_] | None:
    """Which rows hold just these cells, spaces aside; None, quickly, if there are none."""
    alike = np.ones(len(columns[0]), bool)
    for column, cell in sorted(zip(columns, cells, strict=True), key=lambda pair: pair[0].type != _CODED):
        coded = column.type == _CODED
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


def _spans_lines(column: RawColumn, layout: TextLayout) -> bool:
    """Whether a cell looks like rows that an unclosed quotation mark has swallowed."""
    if not isinstance(column, RawText):
        return False
    delimiter = rf".*\x{ord(layout.delimiter):02x}" if len(layout.names) > 1 else ""
    return bool(pc.match_substring_regex(column.values, rf"[\r\n]{delimiter}").true_count)
