"""The rule for numbers whose lowest or highest are lumped together, as in `<1` and `65+`."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from trees.sources.values.numbers import is_missing_mark, is_number, read_numbers

_OLD = r"(?: years?(?: old)?)?"
# Each with its place beside the plain number: `<5`, `≤5`, `5`, `5+`, `>5`.
_FORMS = {
    -2: re.compile(rf"(?:<|under |below |less than |fewer than )\s*(.+?){_OLD}", re.I),
    -1: re.compile(
        rf"(?:<=|≤|up to )\s*(.+)|(.+?){_OLD} (?:or|and) (?:less|fewer|under|below|younger)", re.I
    ),
    1: re.compile(
        rf"(?:>=|≥)\s*(.+)|(.+?){_OLD}(?:\s*\+| plus| (?:or|and) (?:more|over|above|older|up))", re.I
    ),
    2: re.compile(rf"(?:>|over |above |more than )\s*(.+?){_OLD}", re.I),
}


def _parts(text: str) -> tuple[str, int] | None:
    """The number in a text, and the text's place beside it."""
    if is_number(text):
        return text, 0
    for place, form in _FORMS.items():
        if (found := form.fullmatch(text)) and is_number(number := found[found.lastindex or 0]):
            return number, place
    return None


def is_open_end(text: str) -> bool:
    return (parts := _parts(text.strip())) is not None and parts[1] != 0


def rising_order(labels: Sequence[str], decimal: str) -> list[int] | None:
    """The labels' positions from low to high, if they are numbers and open ends, with some of each.

    Marks such as `NA` are left out, as they are missing among numbers.
    """
    found = {}
    for position, label in enumerate(labels):
        if parts := _parts(label):
            found[position] = parts
        elif not is_missing_mark(label) or label.lower() == "none":  # which may be the lowest answer
            return None
    places = np.array([place for _, place in found.values()])
    if places.all() or not places.any():
        return None
    if not (numbers := read_numbers(pa.array([number for number, _ in found.values()]), decimal)):
        return None
    order = np.array(list(found))[np.lexsort((places, numbers.values))].tolist()
    # Below the top, a plus is a part of a grade or a size, such as `2+`.
    return None if any(labels[position].endswith("+") for position in order[:-1]) else list(order)
