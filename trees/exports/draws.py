"""An experiment as a CSV file, with a row for each draw."""

from collections.abc import Callable, Sequence

import pyarrow as pa
import pyarrow.csv

from trees.analysis.experiment import Row
from trees.exports.rows.csv_file import csv_pieces
from trees.reports.experiment_tables import verdict_words

_OF_A_DRAW: dict[str, Callable[[Row], object]] = {
    "count": lambda row: row.count,
    "full_rows": lambda row: row.full_rows,
    "rate": lambda row: row.rate,
    "design": lambda row: row.design or "full",
    "seed": lambda row: pa.scalar(row.seed, pa.uint64()),
    "rows": lambda row: row.rows,
    "order": lambda row: " > ".join(row.order),
    "verdict": verdict_words,
    "splits_kept": lambda row: row.splits_kept,
    "total_seconds": lambda row: row.seconds.get("total"),
    "seconds_without_sampling": lambda row: row.seconds.get("grow"),
    "problem": lambda row: row.problem,
}


def experiment_csv(rows: Sequence[Row]) -> bytes:
    columns = [pa.array(list(map(value, rows))) for value in _OF_A_DRAW.values()]
    return b"".join(csv_pieces(list(_OF_A_DRAW), [columns]))
