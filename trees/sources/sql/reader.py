"""A relation's values, brought to this machine in pieces."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

import numpy as np

from trees.sources.sql.pieces import Piece, Values
from trees.sources.sql.session import Relation, Session, SqlColumn, doubts_confirmed
from trees.sources.values.raw import RawText

T = TypeVar("T")


class MisreadError(Exception):
    """A column has just proved to be of another kind, so whatever was read of it must be read again."""


def until_settled(work: Callable[[], T]) -> T:
    """Each new attempt has a doubtful column fewer."""
    while True:
        with suppress(MisreadError):
            return work()


class Reader:
    """Fetches rows, and watches for values that do not fit their column, so that no pass has to."""

    def __init__(self, session: Session, relation: Relation) -> None:
        self.session, self.relation = session, relation
        self._confirmed: dict[str, bool] = {}  # by a column's `unless`

    def columns(self, names: Sequence[str] | None = None) -> list[SqlColumn]:
        """Those named, if they all exist, and else all; read as is now thought right."""
        columns = self.relation.columns
        if names and (wanted := set(names)) <= {column.name for column in columns}:
            columns = tuple(column for column in columns if column.name in wanted)
        return [
            column.settled(self._confirmed[column.unless]) if column.unless in self._confirmed else column
            for column in columns
        ]

    def settle(self, columns: Iterable[SqlColumn]) -> None:
        """By a pass, if any of them is doubtful."""
        self._confirmed |= doubts_confirmed(self.session, self.relation.sql, columns)

    def scan(self, columns: Sequence[SqlColumn], where: str = "", seed: int | None = None) -> Iterator[Piece]:
        return self._watched(columns, self.session.scan(self.relation, columns, where, seed))

    def few(self, columns: Sequence[SqlColumn], queries: Iterable[str]) -> Iterator[Piece]:
        return self._watched(columns, self.session.few(self.relation, columns, queries))

    def _watched(self, columns: Sequence[SqlColumn], pieces: Iterable[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            pairs = zip(columns, piece, strict=True)
            if odd := [column for column, values in pairs if column.unless and _is_odd(values)]:
                self.settle(odd)
                raise MisreadError
            yield piece


def _is_odd(values: Values) -> bool:
    """A doubtful column is taken for truth values, or for numbers that a double holds exactly."""
    if isinstance(values, RawText):
        return not set(values.values.to_pylist()) <= {"False", "True"}
    return bool((np.abs(values) >= 2**53).any())
