"""A table on disk: one file, written atomically and memory-mapped when read.

The file holds arrays and each column's description (JSON), then an index (JSON) of where they lie,
then the index's length as eight bytes. The index carries the format's version.
"""

import json
import mmap
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from trees.chaid.errors import InputError
from trees.sources.columns import Column, Field, Table
from trees.sources.values.lazy_labels import PackedLabels, number_labels

FORMAT = 1
_FILE_NAME = "table.bin"
_ALIGNMENT = 64
_PLAIN = ("name", "kind", "n_missing", "level", "title", "flaw", "notation", "is_guessed")

Place = tuple[str, int, int]  # of an array: its type, its length and its offset in the file


def save_table(table: Table, folder: str | Path) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=folder, suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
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
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(Path(folder, _FILE_NAME))
    finally:
        Path(draft).unlink(missing_ok=True)


def load_table(folder: str | Path) -> Table:
    try:
        with Path(folder, _FILE_NAME).open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        index = json.loads(content[-8 - int.from_bytes(content[-8:], "little") : -8])
    except (FileNotFoundError, ValueError) as error:
        raise InputError("The stored dataset is missing or damaged. Read its file again.") from error
    if index["format"] > FORMAT:
        raise InputError("The dataset was stored by a newer release of chaidweb. Upgrade to open it.")
    columns = _StoredColumns(content, index["columns"])
    return Table(index["rows"], columns, tuple(index["notes"]), index["reading"])


def _json_bytes(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _write(file: IO[bytes], array: NDArray[Any]) -> Place:
    file.write(bytes(-file.tell() % _ALIGNMENT))
    offset = file.tell()
    file.write(np.ascontiguousarray(array).data)
    return array.dtype.str, len(array), offset


def _write_column(file: IO[bytes], column: Column) -> dict[str, Any]:
    field = column.field
    description = {key: getattr(field, key) for key in (*_PLAIN, "stored_missing")}
    description |= {"stored": dict(field.stored), "data": _write(file, column.data)}
    if field.numbers is not None:
        description["numbers"] = _write(file, field.numbers)
    if isinstance(field.labels, PackedLabels):
        description["packed"] = _write(file, field.labels.offsets), _write(file, field.labels.text)
    elif field.labels is not None and (field.numbers is None or isinstance(field.labels, tuple)):
        description["labels"] = list(field.labels)
    return description


class _StoredColumns(Mapping[str, Column]):
    """Opens each column when it is first asked for."""

    def __init__(self, content: mmap.mmap, places: dict[str, Place]) -> None:
        self._content, self._places = content, places
        self._opened: dict[str, Column] = {}

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __getitem__(self, name: str) -> Column:
        if name not in self._opened:
            self._opened[name] = self._open(json.loads(self._array(self._places[name]).tobytes()))
        return self._opened[name]

    def _array(self, place: Place) -> NDArray[Any]:
        return np.frombuffer(self._content, *place)

    def _open(self, description: dict[str, Any]) -> Column:
        numbers = self._array(description["numbers"]) if "numbers" in description else None
        if "labels" in description:
            labels: Any = tuple(description["labels"])
        elif "packed" in description:
            labels = PackedLabels(*map(self._array, description["packed"]))
        else:
            labels = None if numbers is None else number_labels(numbers, description["kind"])
        field = Field(
            labels=labels,
            numbers=numbers,
            stored={label: tuple(values) for label, values in description["stored"].items()},
            stored_missing=tuple(description["stored_missing"]),
            **{key: description[key] for key in _PLAIN},
        )
        return Column(field, self._array(description["data"]))
