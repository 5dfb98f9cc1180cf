"""Delimited text -> raw columns, without its blank rows and repeats of the header."""

import math
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.base.wording import counted
from trees.counting.kernels.threads import n_threads, over_items
from trees.sources.cells import Description
from trees.sources.options import ReadOptions
from trees.sources.readers.body import Body
from trees.sources.readers.heading import NO_ROWS
from trees.sources.readers.parsing import cut_rows, parse_rows
from trees.sources.readers.text_layout import TextLayout, find_layout, with_plain_quotes
from trees.sources.values.decoding import raw_array
from trees.sources.values.joining import from_pieces
from trees.sources.values.raw import RawColumn, RawTable, RawText, raw_text
from trees.sources.values.text_bytes import text_bytes

_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN, _LARGEST_BLOCK = 1 << 22, 1 << 16, 1 << 24
_SMALLEST_SHARE = 1 << 17  # of bytes, that is worth a thread
_BLOCKS_PER_REPORT = 4  # for each thread
_LONGEST_LIKELY_ROW = 1 << 22
_MANY_TEXTS = 1 << 20  # whose pieces leave Arrow with much spare memory


def read_delimited(text: bytes, options: ReadOptions, progress: Progress, *, keep_cells: bool) -> RawTable:
    """`text` is UTF-8."""
    text = with_plain_quotes(text)
    layout = find_layout(text, options)
    pieces, tally = _read_pieces(text, layout, progress)
    n_texts = sum(len(piece.values) for own in pieces for piece in own)

    def joined(position: int) -> tuple[RawColumn, pa.Array | pa.ChunkedArray | None]:
        own, pieces[position] = pieces[position], []  # so that each is freed once it is done
        column = from_pieces(own, options)
        return column, _cells(column, own) if keep_cells else None

    columns, cells = zip(*over_items(joined, range(len(pieces)), tally["rows"]), strict=True)
    if n_texts > _MANY_TEXTS:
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
        cells=[cells[i] for i in used] if keep_cells else [],
    )


def _read_pieces(
    text: bytes, layout: TextLayout, progress: Progress
) -> tuple[list[list[RawText]], Counter[str]]:
    """Each column, coded block by block, and how many rows were kept, blank, short or the header again."""
    size, unwanted = _block_size(layout), _unwanted_rows(layout)
    blocks = cut_rows(text, layout, size)
    if max(map(len, blocks)) > size + _LONGEST_LIKELY_ROW:
        layout.check_quotes(text)

    def read(block: pa.Buffer) -> tuple[list[RawText], Counter[str]]:
        cells, n_short = parse_rows(block, text, layout)
        columns, tally = list(map(raw_text, cells.columns)), Counter(short=n_short)
        for kind, row in unwanted.items():
            if (found := _rows_like(columns, row)) is not None:
                tally[kind], cells = int(found.sum()), cells.filter(~found)
                columns = list(map(raw_text, cells.columns))  # without the values of those rows
        return columns, tally + Counter(rows=len(cells))

    done, step = [], _BLOCKS_PER_REPORT * n_threads()
    for start in range(0, len(blocks), step):
        progress("Reading the rows", start / len(blocks))
        done += over_items(read, blocks[start : start + step], size)
    columns, tallies = zip(*done, strict=True)
    if not (tally := sum(tallies, Counter[str]()))["rows"]:
        raise InputError(NO_ROWS)
    return list(map(list, zip(*columns, strict=True))), tally


def _block_size(layout: TextLayout) -> int:
    """Such that each thread gets as many blocks, and each column enough cells to be worth its calls."""
    most = min(max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * len(layout.names)), _LARGEST_BLOCK)
    n_bytes = layout.end - layout.start
    share = n_bytes / max(1, min(n_threads(), n_bytes // _SMALLEST_SHARE))
    return math.ceil(share / math.ceil(share / most))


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


def _rows_like(columns: list[RawText], cells: list[str]) -> NDArray[np.bool_] | None:
    """Which rows hold just these cells, spaces aside; None, quickly, if there are none."""
    alike = np.ones(len(columns[0].codes), bool)
    for column, cell in sorted(zip(columns, cells, strict=True), key=lambda pair: len(pair[0].values)):
        same = pc.equal(pc.ascii_trim_whitespace(column.values), pa.scalar(cell.strip(), column.values.type))
        if not same.true_count and (cell.strip() or column.codes.min(initial=0) >= 0):
            return None
        alike &= np.append(same, not cell.strip())[column.codes]
        if not alike.any():
            return None
    return alike


def _cells(column: RawColumn, pieces: list[RawText]) -> pa.Array | pa.ChunkedArray:
    if isinstance(column, RawText):
        return raw_array(column)
    return pa.chunked_array([raw_array(piece).dictionary_decode() for piece in pieces])


def _is_empty(column: RawColumn) -> bool:
    return isinstance(column, RawText) and not any(text.strip() for text in column.values[:9].to_pylist())


def _spans_lines(column: RawColumn, layout: TextLayout) -> bool:
    if not isinstance(column, RawText) or not (text_bytes(column.values)[1] <= ord("\r")).any():
        return False
    return bool(pc.match_substring_regex(column.values, layout.swallowed_row).true_count)
