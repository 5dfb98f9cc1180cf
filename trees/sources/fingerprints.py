"""Short texts that tell whether two readings of a source gave the same table.

Both kinds are stored, so a change to what they take in makes all earlier runs seem to be of other data.
"""

import json
import zlib
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import numpy as np

from trees.sources.columns import Column, Table
from trees.sources.values.lazy_labels import PackedLabels


def of_table(table: Table) -> str:
    """Of its names and of every value. Notes and options do not count, as they change no row."""
    return _digest([table.n_rows, [[name, *_sums(column)] for name, column in table.columns.items()]])


def of_summary(summary: Mapping[str, Any]) -> str:
    """Of the figures that `inspect` gives, for rows not at hand. It misses values that trade rows."""
    columns = [
        [
            *map(column.get, ("name", "kind", "missing", "distinct", "min", "max")),
            sorted(column["counts"].items()),
        ]
        for column in summary["columns"]
    ]
    return _digest([summary["rows"], columns])


def _sums(column: Column) -> list[Any]:
    field, labels = column.field, column.field.labels
    arrays = [column.data] if field.numbers is None else [column.data, field.numbers]
    if isinstance(labels, PackedLabels):
        arrays += [labels.offsets, labels.text[: labels.offsets[-1]]]
    spelt = labels if isinstance(labels, tuple) else ()
    return [field.kind, spelt, [zlib.crc32(np.ascontiguousarray(array).data) for array in arrays]]


def _digest(values: list[Any]) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()[:24]
