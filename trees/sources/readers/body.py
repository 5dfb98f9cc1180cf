"""A table's first data rows, against which a doubtful row above or below them is judged."""

import re
from collections.abc import Sequence
from itertools import islice

from trees.sources.values.dates import is_date
from trees.sources.values.numbers import is_missing_mark, is_number
from trees.sources.values.open_ends import is_open_end

Row = Sequence[str]  # trimmed cells

ROWS_COMPARED = 200
_HEXADECIMAL = re.compile(r"(?=.*\d)[\da-f-]{16,}", re.I)


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def cells_in(rows: Sequence[Row], column: int) -> list[str]:
    """Those that are not empty."""
    return [row[column] for row in rows if column < len(row) and row[column]]


def _form(cell: str) -> str:
    """`a-0` for `C-17`."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell))


def _series(cell: str) -> str:
    """`C-00` for `C-17`. Stricter than the form, which the name `Q1` shares with the answer `A3`."""
    return re.sub(r"\w" if _HEXADECIMAL.fullmatch(cell) else r"\d", "0", cell)


class Body:
    """The first data rows, and what their columns hold."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows[:ROWS_COMPARED]

    def cells(self, column: int) -> list[str]:
        return cells_in(self._rows, column)

    def holds_values(self, column: int) -> bool:
        """Whether the column is numbers or dates."""
        cells = [cell for cell in set(self.cells(column)[:30]) if not is_missing_mark(cell)]
        return any(map(is_value, cells)) and all(is_value(cell) or is_open_end(cell) for cell in cells)

    def is_closed(self, column: int) -> bool:
        """Whether new words would be out of place: it is numbers, dates, or a few categories."""
        cells = self.cells(column)
        return 0 < 4 * len(set(cells)) <= len(cells) or self.holds_values(column)

    def is_box(self, column: int, cell: str) -> bool:
        """Whether it is a tick box, which holds this label or nothing."""
        return set(self.cells(column)) == {cell} and not is_value(cell)

    def is_full(self, column: int) -> bool:
        return len(self.cells(column)) == len(self._rows)

    def surrounds(self, numbers: Sequence[int]) -> bool:
        """Whether each column has whole numbers on both sides of its one of these, or that very one."""
        for column, number in enumerate(numbers):
            whole = [int(cell) for cell in self.cells(column) if cell.isdecimal() and len(cell) < 10]
            if not (whole and min(whole) <= number <= max(whole)):
                return False
        return True

    def could_hold(self, column: int, cell: str) -> bool:
        """Whether the column has this very cell, or codes of its form, as `C-17` is of the form of `C-4`."""
        cells = self.cells(column)
        return cell in cells or ("0" in _form(cell) and _form(cell) in map(_form, cells))

    def misfits(self, row: Row) -> int:
        """How many of the row's cells are words in a column of numbers or dates, counting up to 3."""
        words = (i for i, cell in enumerate(row) if not is_missing_mark(cell) and not is_value(cell))
        strangers = (i for i in words if self.holds_values(i) and row[i] not in self.cells(i))
        return len(list(islice(strangers, 3)))

    def repeats(self, row: Row) -> int:
        """How many of the row's words are among several categories of their column."""
        columns = ((cell, self.cells(i)) for i, cell in enumerate(row) if cell and not is_value(cell))
        return sum(cell in cells and len(set(cells)) > 1 for cell, cells in columns)

    def codes(self, row: Row) -> list[str]:
        """The row's cells that are new codes of their column's series, as `C-17` is beside `C-04`."""
        found = []
        for i, cell in enumerate(row):
            if "0" in (series := _series(cell)) and not is_value(cell):
                cells = self.cells(i)
                if cell not in cells and series in map(_series, cells[:30]):
                    found.append(cell)
        return found
