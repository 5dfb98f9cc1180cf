"""A relation's rows, brought to this machine."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress, within
from trees.base.variable import Kind, value_label
from trees.sources.columns import Table
from trees.sources.options import NO_OPTIONS, ReadOptions
from trees.sources.sql.session import Relation, Session
from trees.sources.values.raw import RawColumn, RawNumbers, RawTable, RawText, dictionary_codes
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
    progress("Counting the rows", 0.0)
    ((expected,),) = (
        row for batch in session.batches(f"SELECT COUNT(*) FROM {relation.sql}") for row in batch
    )
    pieces: list[list[pa.Array]] = [[] for _ in relation.columns]
    n_rows = 0
    for batch in session.batches(_select_all(relation)):
        for column, kept, values in zip(relation.columns, pieces, zip(*batch, strict=True), strict=True):
            kept.append(_piece(column.kind, values))
        n_rows += len(batch)
        progress("Copying the rows", _READING_SHARE * n_rows / max(expected, n_rows))
    if not n_rows:
        raise InputError("The data has no rows.")
    columns = [_joined(column.kind, pieces.pop(0)) for column in relation.columns]
    raw = RawTable(n_rows, [column.name for column in relation.columns], columns, list(relation.notes))
    del columns
    return type_table(raw, options, within(progress, _READING_SHARE, 1), keep_cells=keep_cells)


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


def _piece(kind: Kind, values: Sequence[Any]) -> pa.Array:
    if kind == "text":
        return pa.array(values, pa.large_string()).dictionary_encode()
    return pa.array(values, pa.float64())


def _joined(kind: Kind, pieces: list[pa.Array]) -> RawColumn:
    whole = pa.chunked_array(pieces)
    if kind != "text":
        return RawNumbers(np.asarray(whole.to_numpy()), kind)
    coded = whole.combine_chunks()
    return RawText(coded.dictionary, dictionary_codes(coded))
