"""Rows with too few cells, which Arrow's parser can only skip: filled up and put back in their places."""

from collections import Counter, deque
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
from pyarrow import csv

Handler = Callable[[csv.InvalidRow], str]
Parser = Callable[[pa.Buffer, Handler | None], Iterator[pa.RecordBatch]]


def with_short_rows(
    text: pa.Buffer, parse: Parser, delimiter: str, n_named: int, n_read: int, tally: Counter[str]
) -> Iterator[pa.RecordBatch]:
    """The rows after the first `n_read`. A row that is too long raises ArrowInvalid."""
    skipped: deque[tuple[int, str, bool]] = deque()  # position, the row filled up, whether it lacks a value

    def skip(row: csv.InvalidRow) -> str:
        n_cells, n_wanted, number, line = row.actual_columns, row.expected_columns, row.number, row.text
        if n_cells > n_wanted:
            return "error"
        lacks = n_cells < n_named and bool(line.replace(delimiter, "").strip())
        skipped.append((number - 1, line + delimiter * (n_wanted - n_cells), lacks))
        return "skip"

    def put_back(whole: list[pa.RecordBatch], start: int) -> pa.RecordBatch:
        n_whole = sum(map(len, whole))
        rows: list[tuple[int, str, bool]] = []
        while skipped and skipped[0][0] <= start + n_whole + len(rows):
            rows.append(skipped.popleft())
        if not rows:
            return whole[0]
        positions, lines, lacking = zip(*rows, strict=True)
        parts = [*whole, *parse(pa.py_buffer("\n".join(lines).encode()), None)]
        is_short = np.zeros(n_whole + len(rows), bool)
        is_short[np.array(positions) - start] = True
        order = np.where(is_short, n_whole + np.cumsum(is_short), np.cumsum(~is_short)) - 1
        tally["short"] += sum(lacking)
        return pa.Table.from_batches(parts).combine_chunks().to_batches()[0].take(order)

    start = 0
    for whole in parse(text, skip):
        batch = put_back([whole], start)
        if start + len(batch) > n_read:
            yield batch.slice(max(0, n_read - start))
        start += len(batch)
    if skipped:
        yield put_back([], start)
