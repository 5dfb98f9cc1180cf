"""Fetching rows as codes. The database packs a row's codes into a few integers, which are cheap to send."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Layout, packed
from trees.counting.codes import code_type
from trees.counting.rows import Rows
from trees.sources.sql.expressions import branch_keys
from trees.sources.sql.selection import Selected

_ROWS_PER_PIECE = 100_000


class Fetcher:
    """Brings selected rows here as codes."""

    def __init__(self, chosen: Selected) -> None:
        self._chosen, self._schema = chosen, chosen.schema
        terms = [*chosen.predictors, *([] if self._schema.is_scale else [chosen.target])]
        n_slots = tuple(term.n_slots for term in terms)
        self._words = [Layout(n_slots, (word,)) for word in packed(n_slots, 2**61)]
        numbers = {
            "values": chosen.target.number if self._schema.is_scale else None,
            "frequencies": chosen.frequency,
            "weights": chosen.weight,
        }
        self._numbers = {name: sql for name, sql in numbers.items() if sql}
        self._selected = [*(branch_keys(terms, word)[0] for word in self._words), *self._numbers.values()]

    def pieces(
        self, conditions: Iterable[str] = ("1 = 1",), seed: int | None = None, size: float = _ROWS_PER_PIECE
    ) -> Iterator[Rows]:
        """The rows that meet each condition in turn, about `size` at a time."""
        select = f"SELECT {', '.join(self._selected)} {self._chosen.rows}"
        answers = (self._chosen.session.batches(f"{select} AND ({each})", seed=seed) for each in conditions)
        dtype = np.dtype([("", np.int64)] * len(self._words) + [(name, float) for name in self._numbers])
        held: list[NDArray[Any]] = []
        for batch in chain.from_iterable(answers):
            held.append(np.array(list(map(tuple, batch)), dtype))
            if sum(map(len, held)) >= size:
                yield self._unpacked(np.concatenate(held))
                held = []
        if held:
            yield self._unpacked(np.concatenate(held))

    def _unpacked(self, fetched: NDArray[Any]) -> Rows:
        codes = []
        for i, word in enumerate(self._words):
            rest = fetched[f"f{i}"].copy()
            for column in word.columns:
                slots, rest = np.divmod(rest, word.strides[column, 0])
                # The kernels read a column's last slot as MISSING, so slots serve as codes.
                codes.append(slots.astype(code_type(word.n_slots[column])))
        numbers = {name: fetched[name].copy() for name in self._numbers}
        classes = np.zeros(len(fetched), np.int8) if self._schema.is_scale else codes.pop()
        rows = Rows(self._schema, codes, classes, numbers.get("values", np.empty(0)))
        if "frequencies" in numbers:
            rows = rows.repeated(numbers["frequencies"])
        return rows.weighted(numbers["weights"]) if "weights" in numbers else rows


class Spool:
    """Coded rows in a nameless temporary file, read back a piece at a time so that memory stays level."""

    def __init__(self, pieces: Iterable[Rows]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115  # it lives as long as the spool
        weakref.finalize(self, self._file.close)
        self._n_pieces = 0
        for piece in pieces:
            pickle.dump(piece, self._file, pickle.HIGHEST_PROTOCOL)
            self._n_pieces += 1

    def __iter__(self) -> Iterator[Rows]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._n_pieces))
