"""What a pass has brought, kept in a temporary file so that memory stays level."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.variable import MISSING
from trees.counting.codes import look_up, recode
from trees.sources.columns import FEW_VALUES
from trees.sources.sql.pieces import Piece, Values, n_rows_in
from trees.sources.values.raw import RawText

Place = tuple[int, int]  # in the file: the length, and where it starts


class Spool:
    """Objects in a nameless temporary file. One thread puts them, and any may get them."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115  # it lives as long as the spool
        weakref.finalize(self, self._file.close)

    def put(self, item: object) -> Place:
        start = self._file.tell()
        try:
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"The rows cannot be kept in the temporary folder ({error.strerror}). "
                "Name fewer predictors, or set TMPDIR to a folder with more room."
            ) from None
        return self._file.tell() - start, start

    def get(self, place: Place) -> Any:
        return pickle.loads(os.pread(self._file.fileno(), *place))


class SpooledColumns:
    """Some columns of every row, each in the same pieces. A part with few different numbers is coded too."""

    def __init__(self, names: Sequence[str], pieces: Iterable[Piece]) -> None:
        self._spool = Spool()
        self._places: dict[str, list[Place]] = {name: [] for name in names}
        self.sizes: list[int] = []
        for piece in pieces:
            self.sizes.append(n_rows_in(piece))
            for places, values in zip(self._places.values(), piece, strict=True):
                places.append(self._spool.put(_compact(values)))
        if not self.sizes:
            raise InputError("The table or query has no rows.")

    def holds(self, names: Iterable[str]) -> bool:
        return all(name in self._places for name in names)

    def part(self, name: str, piece: int) -> Values:
        values: Values = self._spool.get(self._places[name][piece])
        return values

    def parts(self, name: str) -> Iterator[Values]:
        return map(self._spool.get, self._places[name])

    def rewrite(self, name: str, parts: Iterable[Values]) -> None:
        """If the parts end in an error, the column stays as it was."""
        self._places[name] = [self._spool.put(part) for part in parts]


def _compact(values: Values) -> Values:
    if isinstance(values, RawText) or len(np.unique(values[:: len(values) // 100 + 1])) > FEW_VALUES + 1:
        return values
    return coded(values)


def coded(values: Values) -> RawText:
    """With its distinct values, be they texts or numbers."""
    if isinstance(values, RawText):
        return values
    encoded = pa.array(values + 0.0).dictionary_encode()  # adding turns -0 into 0
    is_kept = ~np.isnan(encoded.dictionary.to_numpy())
    new_codes = np.where(is_kept, is_kept.cumsum() - 1, MISSING)
    found = RawText(encoded.dictionary.filter(is_kept), encoded.indices.to_numpy())
    return replace(found, codes=recode(found.codes, new_codes, len(found.values)))


def as_numbers(values: Values) -> NDArray[np.float64]:
    if not isinstance(values, RawText):
        return values
    return look_up(np.append(values.values.to_numpy(), np.nan), values.codes)
