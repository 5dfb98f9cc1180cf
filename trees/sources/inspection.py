"""A table described for people: each column's summary, and its first rows."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import value_label
from trees.base.wording import LONGEST_TEXT, brief
from trees.counting.codes import code_counts
from trees.sources.columns import Column, Field, Table
from trees.sources.row_counters import with_counters_marked

if TYPE_CHECKING:
    from trees.sources.population import Glimpse

_MOST_SHOWN = 200


def inspect(table: Table) -> dict[str, Any]:
    return {
        "rows": table.n_rows,
        "columns": [_describe(column) for column in table.columns.values()],
        "notes": list(table.notes),
        "reading": dict(table.reading),
    }


def inspect_glimpse(glimpse: "Glimpse") -> dict[str, Any]:
    """The columns' figures are those of the `rows_seen`."""
    summary = inspect(with_counters_marked(glimpse))
    return summary | {
        "rows": glimpse.n_rows,
        "rows_counted": glimpse.is_counted,
        "rows_seen": summary["rows"],
    }


def without_long_texts(preview: dict[str, Any]) -> dict[str, Any]:
    """Small enough for every request to load. A long label goes unlisted, as a rare one does."""
    columns = []
    for column in preview["columns"]:
        counts = {label: n for label, n in column["counts"].items() if len(label) <= LONGEST_TEXT}
        kept = column | {"counts": counts, "title": brief(column["title"])}
        if len(counts) < len(column["counts"]):
            kept.pop("labels", None)
        columns.append(kept)
    return preview | {"columns": columns, "head": [list(map(brief, row)) for row in preview["head"]]}


def head(table: Table, n: int) -> list[list[str]]:
    """The first rows as text, with an empty string for a missing value."""
    return [list(row) for row in zip(*(_cells(column, n) for column in table.columns.values()), strict=True)]


def _cells(column: Column, n: int) -> list[str]:
    field, values = column.field, column.data[:n].tolist()
    if field.labels is None:
        return ["" if np.isnan(value) else value_label(value, field.kind, exact=True) for value in values]
    return ["" if code < 0 else field.labels[code] for code in values]


def _describe(column: Column) -> dict[str, Any]:
    labels = column.field.labels
    return describe(
        column.field, None if labels is None else code_counts(column.data, len(labels)), column.data
    )


def describe(field: Field, counts: NDArray[np.int64] | None, numbers: NDArray[Any]) -> dict[str, Any]:
    """From the rows with each label or, for a field without labels, numbers that include its extremes."""
    summary: dict[str, Any] = {
        "name": field.name,
        "title": field.title,
        "kind": field.kind,
        "level": field.default_level(),
        "missing": field.n_missing,
        "distinct": None,
        "flaw": field.why_unusable,
        "counts": {},
    }
    if field.labels is not None and counts is not None:
        used = np.flatnonzero(counts)
        commonest = used[np.argsort(-counts[used], kind="stable")[:_MOST_SHOWN]]
        summary["distinct"] = len(used)
        summary["counts"] = {field.labels[code]: int(counts[code]) for code in commonest.tolist()}
        if len(used) <= _MOST_SHOWN:
            summary["labels"] = [field.labels[code] for code in used.tolist()]
        numbers = np.empty(0) if field.numbers is None else field.numbers[used]
    if len(numbers):
        for key, extreme in (("min", np.fmin), ("max", np.fmax)):
            summary[key] = float(extreme.reduce(numbers))
            if field.kind == "date":
                summary[f"{key}_text"] = value_label(summary[key], "date")
    return summary
