"""A table's description as text for a terminal."""

from collections.abc import Mapping
from typing import Any

from wcwidth import ljust, width

from trees.base.wording import printable

_LABELS_SHOWN = 4
_LABEL_LENGTH = 24


def inspection_text(inspection: Mapping[str, Any]) -> str:
    columns = inspection["columns"]
    reading = ", ".join(f"{key.replace('_', ' ')} {value!r}" for key, value in inspection["reading"].items())
    rows = [("Column", "Level", "Missing", "Values")]
    rows += [(printable(c["name"]), c["level"], f"{c['missing']:,}", printable(_values(c))) for c in columns]
    widths = [max(map(width, cells)) for cells in zip(*rows, strict=True)]
    lines = ["  ".join(map(ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(
        [f"{inspection['rows']:,} rows, {len(columns):,} columns{reading and f' ({reading})'}", "", *lines]
    )


def _values(column: Mapping[str, Any]) -> str:
    if column["level"] == "scale" and "min" in column:
        low, high = (column.get(f"{end}_text") or f"{column[end]:,.10g}" for end in ("min", "max"))
        text = f"{low} to {high}"
    else:
        shown = list(column["counts"].items())[:_LABELS_SHOWN]
        text = ", ".join(f"{label[:_LABEL_LENGTH]} ({count:,})" for label, count in shown)
        if (n_more := (column["distinct"] or 0) - len(shown)) > 0:
            text += f" and {n_more:,} more"
    return f"{text} [no predictor by default: {column['flaw']}]" if column["flaw"] else text
