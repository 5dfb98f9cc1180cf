"""Predictions for a few rows that come as JSON's objects."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from trees.base.errors import InputError, Problem
from trees.base.names import find_name
from trees.base.wording import quoted
from trees.scoring.predicting import columns_used, predict
from trees.scoring.scored import Model


def predict_records(result: Model, rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """What `predict` gives for each row, whichever others come with it."""
    given = list(dict.fromkeys(name for row in rows for name in row))
    names = list(dict.fromkeys(filter(None, (find_name(name, given) for name in columns_used(result)))))
    columns = {name: [_cell(row, i, name) for i, row in enumerate(rows)] for name in names}
    # A table's column has one type, so rows that differ in their types go in tables of their own.
    types = {name: set(map(type, cells)) - {type(None)} for name, cells in columns.items()}
    mixed = [columns[name] for name in names if len(types[name]) > 1]
    groups = defaultdict(list)
    for i in range(len(rows)):
        groups[tuple(type(cells[i]) for cells in mixed)].append(i)
    found: dict[int, dict[str, Any]] = {}
    for members in groups.values():
        arrays = {name: pa.array([cells[i] for i in members]) for name, cells in columns.items()}
        # A tree that never splits needs no column, but a table needs one to have rows.
        table = pa.table(arrays or {"\0": pa.nulls(len(members))})
        found.update(zip(members, predict(result, table).to_pylist(), strict=True))
    return [found[i] for i in range(len(rows))]


def _cell(row: Mapping[str, Any], position: int, name: str) -> str | float | bool | None:
    value = row.get(name)
    if name not in row:  # which may be a typo, and would pass unseen as a missing value
        problem = "lacks the column {}. For a missing value, send null."
    elif value is None or isinstance(value, str | bool):
        return value
    elif isinstance(value, int) and 2**53 < abs(value) < 10**40:  # a long code, which a float would round
        return str(value)
    elif isinstance(value, int | float) and abs(value) <= sys.float_info.max:
        return float(value)
    else:
        problem = "must have text, a finite number, true, false or null in the column {}."
    message = f"Row {position} {problem.format(quoted(name))}"
    raise InputError(message, problems=[Problem(message, ("rows", position, name))])
