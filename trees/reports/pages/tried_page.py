"""The context of templates/parts/tried.html: what a condition or a formula gives, or where it is wrong."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import value_label
from trees.base.wording import brief
from trees.expressions.errors import ExpressionError
from trees.expressions.nodes import Node
from trees.reports.wording import count, counted, percent
from trees.sources.columns import Column, Table
from trees.sources.inspection import head, inspect
from trees.sources.prepared.bench import Bench

_ROWS, _COLUMNS, _VALUES = 5, 6, 12
_AROUND = 80  # characters on each side of a mistake


def mistake_context(error: ExpressionError) -> dict[str, Any]:
    before, after = error.text[: error.start], error.text[error.end :]
    return {
        "problem": error.reason,
        "before": "…" * (len(before) > _AROUND) + before[-_AROUND:],
        "marked": error.text[error.start : error.end],
        "after": after[:_AROUND] + "…" * (len(after) > _AROUND),
    }


def condition_context(bench: Bench, n_rows: int) -> dict[str, Any]:
    """Of the hold-out's condition, among the rows that take part; if there is none, of `where`."""
    where, holdout = bench.formulas.where, bench.formulas.holdout
    condition, n_tried = holdout or where, bench.table.n_rows
    assert condition
    rows, n_among = bench.rows_where(where, holdout), len(bench.rows_where(where)) if holdout else n_tried
    found, among = (count(n * n_rows / n_tried) for n in (len(rows), n_among))
    headline = f"{'About ' * (n_tried < n_rows)}{found} of {among} rows"
    details = [percent(len(rows) / n_among)] if n_among else []
    return {
        "headline": headline + " are kept back for testing" * bool(holdout),
        "details": [*details, *_basis(n_tried, n_rows)],
        "is_useless": not len(rows) or (holdout and len(rows) == n_among),
        **_first_rows(_inputs(bench, condition), rows),
    }


def column_context(bench: Bench, name: str, n_rows: int, order: Sequence[str] = ()) -> dict[str, Any]:
    column, n_tried = bench.column(name), bench.table.n_rows
    [entry] = inspect(Table(n_tried, {name: column}))["columns"]
    counts, is_scale = entry["counts"], entry["level"] == "scale"
    listed = (
        order or (entry["labels"] if 0 < entry["distinct"] <= _VALUES else counts) if not is_scale else ()
    )
    if entry["missing"] == n_tried:
        headline = "No row has a value"
    elif is_scale:
        ends = (
            entry[key] if entry["kind"] == "date" else float(f"{entry[key]:.6g}") for key in ("min", "max")
        )
        headline = "From " + " to ".join(value_label(end, entry["kind"]) for end in ends)
    else:
        headline = counted(entry["distinct"], "value")
    shown = [
        *_inputs(bench, bench.formulas.derived[name]),
        replace(column, field=replace(column.field, name="New")),
    ]
    return {
        "headline": headline,
        "details": [f"missing in {counted(entry['missing'], 'row')}", *_basis(n_tried, n_rows)],
        "is_useless": entry["missing"] == n_tried,
        "values": [(brief(value), count(counts.get(value, 0))) for value in list(listed)[:_VALUES]],
        "n_more": max(0, (len(order) or entry["distinct"] or 0) - _VALUES) * (not is_scale),
        "has_new": True,
        **_first_rows(shown, np.arange(min(_ROWS, n_tried))),
    }


def _basis(n_tried: int, n_rows: int) -> list[str]:
    return [f"going by {count(n_tried)} random rows"] if n_tried < n_rows else []


def _inputs(bench: Bench, node: Node) -> list[Column]:
    return [bench.table.columns[name] for name in list(node.inputs)[:_COLUMNS]]


def _first_rows(columns: Sequence[Column], rows: NDArray[np.intp]) -> dict[str, Any]:
    few = {
        str(i): _rounded(replace(column, data=column.data[rows[:_ROWS]])) for i, column in enumerate(columns)
    }
    return {
        "names": [brief(column.field.name) for column in columns],
        "rows": [list(map(brief, row)) for row in head(Table(0, few), _ROWS)],
    }


def _rounded(column: Column) -> Column:
    if column.field.labels is not None or column.field.kind != "number":
        return column
    return replace(column, data=np.array([x if abs(x) >= 1e6 else float(f"{x:.7g}") for x in column.data]))
