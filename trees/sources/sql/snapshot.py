"""A relation's rows, brought to this machine."""

from collections.abc import Sequence
from typing import Any

from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress, within
from trees.base.variable import Kind, value_label
from trees.sources.columns import Table
from trees.sources.options import NO_OPTIONS, ReadOptions
from trees.sources.sql.picking import Picker
from trees.sources.sql.pieces import Piece, as_raw, joined, n_rows_in
from trees.sources.sql.reader import Reader, until_settled
from trees.sources.sql.session import Relation, Session, SqlColumn
from trees.sources.values.raw import RawTable
from trees.sources.values.typing_step import type_table

_READING_SHARE = 0.9


def take_snapshot(
    session: Session,
    relation: Relation,
    options: ReadOptions = NO_OPTIONS,
    progress: Progress = no_progress,
    *,
    keep_cells: bool = False,
) -> Table:
    reader = Reader(session, relation)
    picker = Picker(reader)

    def copy() -> RawTable:
        columns = reader.columns()
        pieces = picker.scan(columns, within(progress, 0, _READING_SHARE), "Copying the rows")
        return raw_table(columns, list(pieces), relation.notes)

    return type_table(
        until_settled(copy), options, within(progress, _READING_SHARE, 1), keep_cells=keep_cells
    )


def raw_table(columns: Sequence[SqlColumn], pieces: list[Piece], notes: Sequence[str] = ()) -> RawTable:
    """It empties the list, so that each column's parts are freed once they are joined."""
    if not pieces:
        raise InputError("The table or query has no rows.")
    n_rows, parts = sum(map(n_rows_in, pieces)), list(zip(*pieces, strict=True))
    pieces.clear()
    whole = [as_raw(joined(parts.pop(0)), column.kind) for column in columns]
    return RawTable(n_rows, [column.name for column in columns], whole, list(notes))


def preview(session: Session, relation: Relation, n: int) -> tuple[list[str], list[list[str]]]:
    """The columns' names, and the first rows as text, with an empty string for a missing value."""
    rows = [
        [_shown(column.kind, value) for column, value in zip(relation.columns, row, strict=True)]
        for batch in session.batches(f"{_select_all(relation)} LIMIT {n:d}")
        for row in batch
    ]
    return [column.name for column in relation.columns], rows


def _select_all(relation: Relation) -> str:
    values = ", ".join(f"{column.sql} AS c{i}" for i, column in enumerate(relation.columns))
    return f"SELECT {values} FROM {relation.sql}"


def _shown(kind: Kind, value: Any) -> str:
    return "" if value is None else str(value) if kind == "text" else value_label(value, kind, exact=True)
