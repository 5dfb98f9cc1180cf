"""The rows that a dataset's expressions are tried on, and its new columns as forms need them."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trees.base.settings import Preparation

if TYPE_CHECKING:
    from trees.sources.columns import Table
    from trees.sources.prepared.bench import NewColumns

# Of a dataset in place, at most so many random rows and values are kept, in this folder of its table's.
KEPT_ROWS, KEPT_VALUES = 10_000, 1_000_000
KEPT_FOLDER = "some-rows"


def rows_to_try(stored_folder: Path) -> "Table":
    """In place there are none, unless some were kept."""
    from trees.sources.store import load_table

    kept = stored_folder / KEPT_FOLDER
    return load_table(kept if kept.is_dir() else stored_folder, check_rows=False)


@lru_cache(maxsize=2)
def new_columns_in(
    stored_folder: Path, preparation: Preparation
) -> tuple["NewColumns", list[dict[str, Any]]]:
    """With an entry for each, as a preview has them. A reading's folder never changes."""
    from trees.sources.columns import Table
    from trees.sources.inspection import inspect
    from trees.sources.prepared.bench import new_columns

    found, formulas = new_columns(rows_to_try(stored_folder), preparation), dict(preparation.derived)
    entries = [
        entry | {"formula": formulas[entry["name"]], "rows_seen": len(found.columns[entry["name"]].data)}
        for entry in inspect(Table(0, found.columns))["columns"]
    ]
    for entry in entries:
        if not entry["rows_seen"]:
            entry.pop("labels", None)  # they are not known
    return found, entries
