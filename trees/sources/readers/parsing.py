"""Delimited rows -> blocks of cells, every one of them text. Arrow's parser does the work."""

import csv
import io
import re
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.csv

from trees.base.errors import InputError
from trees.base.wording import quoted
from trees.sources.readers.heading import extent
from trees.sources.readers.text_layout import TextLayout

_LARGEST_BLOCK = 2**31 - 1  # that Arrow takes
_LINE_END = re.compile(rb"[\r\n]")
# Finds the last odd run of quotation marks. An even run is an empty cell, or marks within a cell.
_LAST_ODD_QUOTES = re.compile(rb'.*(")(?<!"")(?:"")*+(?!")', re.S)


def cut_rows(text: bytes, layout: TextLayout, size: int) -> list[pa.Buffer]:
    """The data rows in blocks of whole rows, of about `size` bytes, which can be parsed side by side."""
    cuts, end = [layout.start], layout.end
    if layout.is_padded:
        text = _without_padding(pa.py_buffer(text)[layout.start : end], layout.delimiter)
        cuts, end = [0], len(text)
    while cuts[-1] < end:
        cuts.append(min(row_end(text, cuts[-1], cuts[-1] + size, layout.delimiter), end))
    return [pa.py_buffer(text)[start:stop] for start, stop in pairwise(cuts)]


def row_end(text: bytes, start: int, least: int, delimiter: str) -> int:
    """The first line end from `least` on that is not within a quoted cell. A row begins at `start`."""
    edges, is_quoted = f"{delimiter}\r\n".encode(), False
    while line_end := _LINE_END.search(text, least):
        # Going back, a mark at a cell's edge opens or closes it. After any other mark, no cell is open.
        before, is_turned = line_end.start(), False
        while mark := _LAST_ODD_QUOTES.match(text, start, text.rfind(b'"', start, before) + 1):
            before = mark.start(1)
            if text[before - 1 : before] not in edges:
                is_quoted = False
                break
            is_turned = not is_turned
        start, is_quoted = line_end.start(), is_quoted != is_turned
        if not is_quoted:
            return start
        if (least := text.find(b'"', start)) < 0:
            break
    return len(text)


def parse_rows(rows: pa.Buffer, text: bytes, layout: TextLayout) -> tuple[pa.Table, int]:
    """A block's cells, and its number of short rows, which are filled up. Surplus empty cells are dropped."""
    mender = _Mender(layout)
    try:
        cells = _parse(rows, layout, mender.mend)
    except pa.ArrowInvalid:
        if mender.has_long_row:
            raise _long_row_error(text, layout) from None
        raise
    if mender.lines:
        both = pa.concat_tables([cells, _parse(pa.py_buffer("\n".join(mender.lines).encode()), layout)])
        cells = both.take(np.insert(np.arange(len(cells)), mender.places, np.arange(len(cells), len(both))))
    return cells, mender.n_short


def _parse(
    rows: pa.Buffer, layout: TextLayout, on_uneven: Callable[[pyarrow.csv.InvalidRow], str] | None = None
) -> pa.Table:
    names = list(map(str, range(len(layout.names))))
    return pyarrow.csv.read_csv(
        pa.BufferReader(rows),
        # With threads of its own, Arrow would not know the position of an uneven row.
        pyarrow.csv.ReadOptions(
            column_names=names, block_size=min(len(rows) + 1, _LARGEST_BLOCK), use_threads=False
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.delimiter, newlines_in_values=True, invalid_row_handler=on_uneven
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


class _Mender:
    """Arrow can only skip a row of the wrong length, so such rows are mended here, to be parsed again."""

    def __init__(self, layout: TextLayout) -> None:
        self._delimiter, self._n_named = layout.delimiter, extent(layout.names)
        self.lines: list[str] = []
        self.places: list[int] = []  # for each line, how many rows of the right length come before it
        self.n_short, self.has_long_row = 0, False

    def mend(self, row: pyarrow.csv.InvalidRow) -> str:
        line, delimiter = row.text, self._delimiter
        n_absent = row.expected_columns - row.actual_columns
        if n_absent > 0:
            self.n_short += row.actual_columns < self._n_named and bool(line.strip(f'{delimiter} \t"'))
            if line.count('"') % 2 and next(csv.reader([line + delimiter], delimiter=delimiter))[-1]:
                line += '"'  # the file ends inside a quoted cell
            line += delimiter * n_absent
        else:
            line, *surplus = line.rsplit(delimiter, -n_absent)
            if not all(re.fullmatch(r'\s*("\s*"\s*)?', cell) for cell in surplus):
                self.has_long_row = True
                return "error"
        self.places.append(row.number - 1 - len(self.lines))
        self.lines.append(line or '""')  # an empty line would be no row
        return "skip"


def _long_row_error(text: bytes, layout: TextLayout) -> InputError:
    """Arrow counts rows, but a user needs the line."""
    width = len(layout.names)
    row = next(each for each in layout.records(text) if any(each.trimmed[width:]))
    return InputError(
        f"Line {row.line:,} has {extent(row.cells)} cells, but the header has {width}: "
        f"{quoted(layout.delimiter.join(row.cells))}. Put quotation marks around a cell that "
        "contains the delimiter, or set the delimiter or the header row."
    )


def _without_padding(rows: pa.Buffer, delimiter: str) -> bytes:
    """Arrow has no option to skip the spaces after a delimiter."""
    padded = io.TextIOWrapper(pa.BufferReader(rows), "utf-8", newline="")
    plain = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    csv.writer(plain, delimiter=delimiter).writerows(
        csv.reader(padded, delimiter=delimiter, skipinitialspace=True)
    )
    return plain.detach().getvalue()
