"""What a dataset carries from one reading of its source to the next."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trees.sources.columns import Table

Corrections = dict[str, Any]  # by column


def number_reading(
    known: Sequence[str], table: "Table | None", preview: dict[str, Any]
) -> tuple[int, list[str]]:
    """The new reading's number, and the fingerprints of all readings. Rows in place have no `table`."""
    from trees.sources import fingerprints

    rough = fingerprints.of_summary(preview)
    exact = rough if table is None else fingerprints.of_table(table)
    # An earlier reading may be known only by its preview.
    known = [exact if each == rough else each for each in known]
    if exact not in known:
        known.append(exact)
    return known.index(exact) + 1, known


def may_be_the_same(last: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """Whether two previews may differ only because one of them saw a part of the rows."""
    both = (last, new)
    if not last or not any("rows_seen" in each for each in both):
        return False
    if last["rows"] != new["rows"] and all(each.get("rows_counted", True) for each in both):
        return False
    one, other = ([each.get("reading"), [column["name"] for column in each["columns"]]] for each in both)
    return one == other


def carry_corrections(
    corrections: Corrections, shelved: Mapping[str, Corrections], last_preview: dict[str, Any], table: "Table"
) -> tuple[Corrections, dict[str, Corrections]]:
    """The new table's corrections, and those of every sheet. Each sheet has its own, and none is dropped.

    A sheet that is read for the first time takes the last one's, for columns of the same name.
    """
    last_sheet = last_preview.get("reading", {}).get("sheet", "")
    shown = {column["name"] for column in last_preview.get("columns", ())}
    # Another header row or delimiter may have hidden some of a sheet's columns.
    hidden = {name: each for name, each in shelved.get(last_sheet, {}).items() if name not in shown}
    shelved = {**shelved, last_sheet: hidden | corrections}
    found = shelved.get(table.reading.get("sheet", ""), corrections)
    return {name: each for name, each in found.items() if name in table.columns}, shelved
