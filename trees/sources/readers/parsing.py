"""Delimited rows -> batches of cells, every one of them text. Arrow's parser does the work."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.csv

from trees.base.errors import InputError
from trees.base.wording import quoted
from trees.sources.readers.heading import extent
from trees.sources.readers.text_layout import TextLayout


class Parser:
    """Parses the data rows of a text. Short rows are filled up, and surplus empty cells are dropped."""

    def __init__(self, text: bytes, layout: TextLayout, block_size: int) -> None:
        self._text, self._layout, self._block_size = text, layout, block_size
        self._schema = pa.schema((str(i), pa.string()) for i in range(len(layout.names)))
        self._n_named, self._has_quotes = extent(layout.names), b'"' in text
        self._mended: deque[tuple[int, str]] = deque()  # rows of the wrong length: position and new text
        self._has_long_row = False
        self.n_short = 0

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        """Raises ArrowInvalid if a row is longer than a block."""
        layout, n_read = self._layout, 0
        rows = pa.py_buffer(self._text)[layout.start : layout.end]
        if layout.is_padded:
            rows = _without_padding(rows, layout.delimiter)
        nothing = pa.RecordBatch.from_pylist([], self._schema)  # mended rows may follow the last batch
        try:
            for batch in chain(self._parse(rows, self._mend), [nothing]):
                if complete := self._with_mended_rows(batch, n_read):
                    n_read += len(complete)
                    yield complete
        except pa.ArrowInvalid:
            if self._has_long_row:
                raise self._long_row_error() from None
            raise

    def _parse(
        self, rows: pa.Buffer, on_uneven: Callable[[pyarrow.csv.InvalidRow], str] | None = None
    ) -> pyarrow.csv.CSVStreamingReader:
        return pyarrow.csv.open_csv(
            pa.BufferReader(rows),
            # With threads, Arrow would not know the position of an uneven row.
            pyarrow.csv.ReadOptions(
                column_names=self._schema.names, block_size=self._block_size, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self._layout.delimiter,
                newlines_in_values=self._has_quotes,
                invalid_row_handler=on_uneven,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=self._schema, null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        )

    def _mend(self, row: pyarrow.csv.InvalidRow) -> str:
        """Arrow can only skip an uneven row, so it is mended here and parsed again."""
        line, delimiter = row.text, self._layout.delimiter
        n_absent = row.expected_columns - row.actual_columns
        if n_absent > 0:
            self.n_short += row.actual_columns < self._n_named and bool(line.strip(f'{delimiter} \t"'))
            if line.count('"') % 2 and next(csv.reader([line + delimiter], delimiter=delimiter))[-1]:
                line += '"'  # the file ends inside a quoted cell
            line += delimiter * n_absent
        else:
            line, *surplus = line.rsplit(delimiter, -n_absent)
            if not all(re.fullmatch(r'\s*("\s*"\s*)?', cell) for cell in surplus):
                self._has_long_row = True
                return "error"
        self._mended.append((row.number - 1, line or '""'))  # an empty line would be no row
        return "skip"

    def _with_mended_rows(self, batch: pa.RecordBatch, start: int) -> pa.RecordBatch:
        """`start` is the number of rows before the batch."""
        lines: list[str] = []
        places = []  # for each line, how many of the batch's own rows come before it
        while self._mended and (place := self._mended[0][0] - start - len(lines)) <= len(batch):
            lines.append(self._mended.popleft()[1])
            places.append(place)
        if not lines:
            return batch
        both = pa.Table.from_batches([batch, *self._parse(pa.py_buffer("\n".join(lines).encode()))])
        order = np.insert(np.arange(len(batch)), places, np.arange(len(batch), len(both)))
        return both.combine_chunks().to_batches()[0].take(order)

    def _long_row_error(self) -> InputError:
        """Arrow counts rows, but a user needs the line."""
        delimiter, width = self._layout.delimiter, len(self._schema)
        long_rows = (each for each in self._layout.records(self._text) if "".join(each.cells[width:]).strip())
        row = next(long_rows)
        return InputError(
            f"Line {row.line:,} has {extent(row.cells)} cells, but the header has {width}: "
            f"{quoted(delimiter.join(row.cells))}. Put quotation marks around a cell that "
            "contains the delimiter, or set the delimiter or the header row."
        )


def _without_padding(rows: pa.Buffer, delimiter: str) -> pa.Buffer:
    """Arrow has no option to skip the spaces after a delimiter."""
    padded = io.TextIOWrapper(pa.BufferReader(rows), "utf-8", newline="")
    plain = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    csv.writer(plain, delimiter=delimiter).writerows(
        csv.reader(padded, delimiter=delimiter, skipinitialspace=True)
    )
    return pa.py_buffer(plain.detach().getvalue())
