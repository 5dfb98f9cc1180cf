"""A table on disk: one file, written atomically and memory-mapped when read.

The file holds arrays and each column's description (JSON), then an index (JSON) of where they lie,
then the index's length as eight bytes. The index carries the format's version. Checksums lie beside it, and
so do the table's cells, as Parquet, if it has any.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from trees.base.errors import InputError
from trees.sources import fingerprints
from trees.sources.cells import Cells
from trees.sources.checksums import DamagedError, StoredFile, write_checksums
from trees.sources.columns import Column, Field, Table
from trees.sources.inspection import inspect
from trees.sources.replacing import replacing
from trees.sources.values.lazy_labels import FEW_LABELS, PackedLabels, number_labels

FORMAT = 1
_FILE_NAME, _CELLS_NAME = "table.bin", "cells.parquet"
_ALIGNMENT = 64
# The attributes of a Field that JSON holds as they are, by their stored keys.
_PLAIN = {key: key for key in ("name", "kind", "n_missing", "level", "title", "notation", "is_guessed")}
_PLAIN |= {"flaw": "why_unusable", "is_formatted": "is_formatted"}

Place = tuple[str, int, int]  # of an array: its type, its length and its offset in the file


def save_table(table: Table, folder: str | Path) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    with replacing(Path(folder, _FILE_NAME)) as file:
        described = [_write_column(file, column) for column in table.columns.values()]
        # Descriptions lie together, so that listing the fields touches few pages.
        places = [_write(file, _json_bytes(description)) for description in described]
        index = _json_bytes(
            {
                "format": FORMAT,
                "rows": table.n_rows,
                "notes": table.notes,
                "reading": dict(table.reading),
                "columns": dict(zip(table.columns, places, strict=True)),
            }
        )
        file.write(index.tobytes() + len(index).to_bytes(8, "little"))
    write_checksums(Path(folder, _FILE_NAME))
    if table.cells is not None:
        with replacing(Path(folder, _CELLS_NAME)) as file:
            parquet.write_table(table.cells.columns, file)
        write_checksums(Path(folder, _CELLS_NAME))


def load_table(folder: str | Path, *, check_rows: bool = True) -> Table:
    """Using a damaged column raises DamagedError. Whoever needs only the fields need not `check_rows`."""
    file = StoredFile(Path(folder, _FILE_NAME))
    end = len(file.content) - 8
    index = _parse(file, max(0, end - int.from_bytes(file.content[-8:], "little")), end)
    if index["format"] > FORMAT:
        raise InputError("The dataset was stored by a newer release of chaidweb. Upgrade to open it.")
    columns = _StoredColumns(file, index["columns"], check_rows=check_rows)
    return Table(index["rows"], columns, tuple(index["notes"]), index["reading"])


def load_cells(folder: str | Path) -> Cells:
    file = StoredFile(Path(folder, _CELLS_NAME))
    file.check()
    try:
        return Cells(parquet.ParquetFile(pa.BufferReader(file.content)).read())
    except (pa.ArrowException, OSError) as error:
        raise DamagedError(file.path) from error


def add_checksums(folder: str | Path, summary: Callable[[], Mapping[str, Any]]) -> None:
    """To a table that has none, as release 0.1 stored them, if `inspect` still gives its `summary`."""
    path = Path(folder, _FILE_NAME)
    if StoredFile(path).has_checksums:
        return
    table = load_table(folder)
    try:
        is_sound = fingerprints.of_summary(inspect(table)) == fingerprints.of_summary(summary())
    except (ValueError, IndexError):  # codes that have no label, or labels that are no text
        is_sound = False
    if not is_sound:
        raise DamagedError(path)
    write_checksums(path)


def _parse(file: StoredFile, start: int, end: int) -> dict[str, Any]:
    file.check(start, end)
    try:
        return dict(json.loads(file.content[start:end]))
    except (ValueError, TypeError) as error:
        raise DamagedError(file.path) from error


def _json_bytes(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _write(file: IO[bytes], array: NDArray[Any]) -> Place:
    file.write(bytes(-file.tell() % _ALIGNMENT))
    offset = file.tell()
    file.write(np.ascontiguousarray(array).data)
    return array.dtype.str, len(array), offset


def _write_column(file: IO[bytes], column: Column) -> dict[str, Any]:
    field = column.field
    description = {key: getattr(field, attribute) for key, attribute in _PLAIN.items()}
    description |= {"stored_missing": field.stored_missing, "stored": dict(field.stored)}
    if len(field.stored) > FEW_LABELS:  # and may be all of a long text column once more
        description |= {
            "stored": {},
            "stored_apart": (len(field.stored), _write(file, _json_bytes(description["stored"]))),
        }
    description["data"] = _write(file, column.data)
    if field.numbers is not None:
        description["numbers"] = _write(file, field.numbers)
    if isinstance(field.labels, PackedLabels):
        description["packed"] = _write(file, field.labels.offsets), _write(file, field.labels.text)
    elif field.labels is not None and (field.numbers is None or isinstance(field.labels, tuple)):
        description["labels"] = list(field.labels)
    return description


def _as_stored(values: Mapping[str, Any]) -> Mapping[str, tuple[str | float, ...]]:
    return {label: tuple(each) for label, each in values.items()}


class _StoredApart(Mapping[str, tuple[str | float, ...]]):
    """A field's `stored`, which is read when one of its entries is first asked for."""

    def __init__(self, file: StoredFile, n_entries: int, place: Place) -> None:
        self._file, self._n_entries, self._place = file, n_entries, place

    def __len__(self) -> int:
        return self._n_entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __getitem__(self, label: str) -> tuple[str | float, ...]:
        return self._entries[label]

    @cached_property
    def _entries(self) -> Mapping[str, tuple[str | float, ...]]:
        _, length, offset = self._place
        return _as_stored(_parse(self._file, offset, offset + length))


class _StoredColumns(Mapping[str, Column]):
    """Opens each column when it is first asked for."""

    def __init__(self, file: StoredFile, places: dict[str, Place], *, check_rows: bool) -> None:
        self._file, self._places, self._check_rows = file, places, check_rows
        self._opened: dict[str, Column] = {}

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __getitem__(self, name: str) -> Column:
        if name not in self._opened:
            _, length, offset = self._places[name]
            self._opened[name] = self._open(_parse(self._file, offset, offset + length))
        return self._opened[name]

    def _array(self, place: Place) -> NDArray[Any]:
        array = np.frombuffer(self._file.content, *place)
        if self._check_rows:
            self._file.check(place[2], place[2] + array.nbytes)
        return array

    def _open(self, description: dict[str, Any]) -> Column:
        numbers = self._array(description["numbers"]) if "numbers" in description else None
        if "labels" in description:
            labels: Any = tuple(description["labels"])
        elif "packed" in description:
            labels = PackedLabels(*map(self._array, description["packed"]))
        else:
            labels = None if numbers is None else number_labels(numbers, description["kind"])
        stored = _as_stored(description["stored"])
        if "stored_apart" in description:
            stored = _StoredApart(self._file, *description["stored_apart"])
        field = Field(
            labels=labels,
            numbers=numbers,
            stored=stored,
            stored_missing=tuple(description["stored_missing"]),
            **{attribute: description[key] for key, attribute in _PLAIN.items() if key in description},
        )
        return Column(field, self._array(description["data"]))
