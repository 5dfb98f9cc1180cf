"""Batches of a delimited column's cells -> one raw column, held in the way that suits its values."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.sources.options import ReadOptions
from trees.sources.readers.text_layout import TextLayout
from trees.sources.values.coding import distinct_texts, recode
from trees.sources.values.numbers import Numbers, read_numbers
from trees.sources.values.raw import RawNumbers, RawText, dictionary_codes

CODED = pa.dictionary(pa.int32(), pa.string())


class TextCollector:
    arrow_type = CODED

    def __init__(self) -> None:
        self._values: list[pa.Array] = []
        self._codes: list[NDArray[Any]] = []

    def add(self, cells: pa.Array) -> None:
        self._values.append(cells.dictionary)
        self._codes.append(dictionary_codes(cells))

    def finish(self) -> RawText:
        sizes = np.cumsum([len(values) for values in self._values])
        joined = pa.chunked_array(self._values).cast(pa.large_string()).combine_chunks()
        self._values.clear()
        values, positions = distinct_texts(joined)
        parts = zip(self._codes, np.split(positions, sizes[:-1]), strict=True)
        codes = np.concatenate([recode(old, new, len(values)) for old, new in parts])
        return RawText(values, codes)


class _IdentifierCollector:
    """For a column that starts without a repeat, whose texts would only be hashed in vain."""

    arrow_type = pa.string()

    def __init__(self) -> None:
        self._text, self._offsets = bytearray(), bytearray(8)  # both grow in place

    def add(self, cells: pa.Array) -> None:
        if len(cells):
            _, offsets, text = cells.buffers()
            ends = np.frombuffer(offsets, np.int32)[cells.offset :][: len(cells) + 1].astype(np.int64)
            self._offsets += (ends[1:] - ends[0] + len(self._text)).data
            self._text += memoryview(text)[ends[0] : ends[-1]]

    def finish(self) -> RawText:
        buffers = [None, pa.py_buffer(self._offsets), pa.py_buffer(self._text)]
        return RawText(
            *distinct_texts(pa.Array.from_buffers(pa.large_string(), len(self._offsets) // 8 - 1, buffers))
        )


class _NumberCollector:
    """For a column that starts as many different numbers, whose texts would be costly to keep."""

    arrow_type = pa.string()

    def __init__(self, first: Numbers, options: ReadOptions) -> None:
        self._first, self._missing = first, options.missing
        self._decimal = first.decimal or options.decimal or "."
        self._values: bytearray | None = bytearray()  # grows in place, so no value is held twice
        self._marks: set[str | float] = set()
        self._proven = first.decimal

    def add(self, cells: pa.Array) -> None:
        if self._values is None:
            return
        found = read_numbers(cells, self._decimal, self._missing)
        if (
            found
            and found.decimal in (None, self._decimal)
            and (self._proven or not found.ambiguous)
            and set(found.notes) <= set(self._first.notes)
        ):
            self._values += found.values.data
            self._marks.update(found.stored_missing)
            self._proven = self._proven or found.decimal
        else:
            self._values = None

    def finish(self) -> RawNumbers | None:
        """None if the column did not go on as it started, and has to be judged as a whole."""
        if self._values is None:
            return None
        marks, values = tuple(sorted(self._marks, key=str)), np.frombuffer(self._values)
        return RawNumbers(values, stored_missing=marks, notes=self._first.notes, decimal=self._proven)


Collector = TextCollector | _IdentifierCollector | _NumberCollector


def choose_collector(layout: TextLayout, column: int, options: ReadOptions, *, is_long: bool) -> Collector:
    cells = {row[column] for row in layout.first_rows if column < len(row)}
    if is_long and len(cells) > 0.7 * len(layout.first_rows):
        first = read_numbers(pa.array(sorted(cells), pa.string()), options.decimal or ".", options.missing)
        if first and not first.ambiguous:
            return _NumberCollector(first, options)
        if len(cells) == len(layout.first_rows):
            return _IdentifierCollector()
    return TextCollector()
