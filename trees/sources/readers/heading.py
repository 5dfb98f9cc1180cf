"""Where the table begins among a file's rows: titles, the header, and a second heading below it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from trees.base.errors import InputError
from trees.base.wording import counted, listed
from trees.sources.values.dates import is_date
from trees.sources.values.numbers import is_missing_mark, is_number

Row = Sequence[str]  # trimmed cells

NO_ROWS = "The file has column names but no rows of data."
_MOST_ROWS_ABOVE = 60
ROWS_COMPARED = 200
_NO_ANSWER = re.compile(
    r"refus\w+|declined|unknown|unsure|none|missing|skipped|withheld|other|"
    r"(do ?n.?t|do not|not|prefer not) .+|no (answer|response|idea|data)",
    re.I,
)
_UNIT = re.compile(r"\(.+\)|\[.+\]|[%$€£]|°[CF]|[kcm]?[gm]|EUR|USD|years?|days?")


@dataclass(frozen=True, slots=True)
class Record:
    """A row of delimited text, and where it stands."""

    cells: list[str]
    line: int  # where it starts, from 1
    end: int  # the offset of the byte after it

    @property
    def trimmed(self) -> list[str]:
        return list(map(str.strip, self.cells))


@dataclass(frozen=True)
class Heading:
    """What the rows above a table's data say."""

    names: list[str]  # one for each cell of a full row; maybe empty or repeated
    header_row: int | None  # the line of the names, if there is one
    n_records: int  # above the data
    first_rows: list[list[str]]  # of the data
    notes: list[str]


def read_heading(records: Sequence[Record], *, starts_with_header: bool) -> Heading:
    """`records` are a file's first, of which one is not blank."""
    rows = [record.trimmed for record in records]
    top = 0 if starts_with_header else _find_header(rows)
    header, notes = records[top], []
    if header.line > 1:
        above = f": {shown(rows[:top])}" if any(map(any, rows[:top])) else ""
        notes.append(f"Left out {counted(header.line - 1, 'line')} above the table{above}.")
    below = top + 1
    data = [row for row in rows[below:] if any(row) and row != rows[top]]
    if not data:
        raise InputError(NO_ROWS)
    if not starts_with_header and _is_data(rows[top], Body(data[:-1])):
        notes.append("The first row looks like data and was kept as data. If it is not, set the header row.")
        return Heading(_fitted([""] * len(header.cells), data), None, top, data, notes)
    if rows[below] == data[0] and len(data) > 3 and _is_subheading(data[0], Body(data[1:-1])):
        notes.append(f"Left out the second heading on line {records[below].line}: {shown(data[:1])}.")
        below, data = below + 1, data[1:]
    return Heading(_fitted(header.cells, data), header.line, below, data, notes)


def _fitted(names: list[str], data: Sequence[Row]) -> list[str]:
    """The names, with an empty one for each further cell that the data rows have."""
    # R writes a first column of row names, and no cell for it in the header.
    one_longer = all(len(row) == len(names) + 1 for row in data) and any(row[-1] for row in data)
    if one_longer and len({row[0] for row in data}) == len(data) > 2:
        return ["", *names]
    if max(map(extent, data)) > len(names):
        return names  # the long row is reported when it is read
    [(length, _)] = Counter(map(len, data)).most_common(1)
    return names + [""] * (length - len(names))


def shown(rows: Sequence[Row]) -> str:
    """The first rows that are not blank, for a note."""
    return listed([" ".join(filter(None, row)) for row in rows if any(row)], 2)


def filled(row: Row) -> int:
    return sum(map(bool, row))


def extent(row: Row) -> int:
    """The row's length without its empty cells at the end."""
    return next((i + 1 for i in reversed(range(len(row))) if row[i]), 0)


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _form(cell: str) -> str:
    """`a-0` for `C-17`."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell))


class Body:
    """The first data rows, against which a doubtful row is judged."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows[:ROWS_COMPARED]

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self._rows if column < len(row) and row[column]]

    def holds_values(self, column: int) -> bool:
        """Whether the column is numbers or dates."""
        cells = [cell for cell in self.cells(column)[:30] if not is_missing_mark(cell)]
        return bool(cells) and all(map(is_value, cells))

    def could_hold(self, column: int, cell: str) -> bool:
        """Whether the column has this very cell, or codes of its form, as `C-17` is of the form of `C-4`."""
        cells = self.cells(column)
        return cell in cells or ("0" in _form(cell) and _form(cell) in map(_form, cells))

    def misfits(self, row: Row) -> int:
        """How many of the row's cells are words in a column of numbers or dates, counting up to 3."""
        words = (i for i, cell in enumerate(row) if not is_missing_mark(cell) and not is_value(cell))
        return len(list(islice(filter(self.holds_values, words), 3)))

    def repeats(self, row: Row) -> int:
        """How many of the row's words are among several categories of their column."""
        columns = ((cell, self.cells(i)) for i, cell in enumerate(row) if cell and not is_value(cell))
        return sum(cell in cells and len(set(cells)) > 1 for cell, cells in columns)


def _find_header(rows: Sequence[Row]) -> int:
    """The position of the first row of the table, among a file's first rows, of which one is not blank."""
    used = [i for i, row in enumerate(rows) if any(row)]
    width = Counter(extent(rows[i]) for i in reversed(used)).most_common(1)[0][0]
    if width == 1:
        width = max(extent(rows[i]) for i in used[:_MOST_ROWS_ABOVE])
    titles = [extent(rows[i]) == 1 < width or _is_comment(rows[i], width) for i in used]
    used = used[titles.index(False) if False in titles else 0 :]
    for n_above, i in enumerate(used[:_MOST_ROWS_ABOVE]):
        row = rows[i]
        if extent(row) < width or filled(row) < 0.6 * width or 2 * sum(map(is_value, row)) >= filled(row):
            continue
        above = [rows[j] for j in used[:n_above]]
        if not above and not _is_followed_by_a_header(rows, used):
            return i
        if above and _is_header_below(
            above, not any(rows[i - 1]), row, Body([rows[j] for j in used if j > i])
        ):
            return i
    return used[0]


def _is_header_below(above: list[Row], after_blank: bool, row: Row, body: Body) -> bool:
    """Whether `row` is the header, and not the first data row below a header that lacks some names."""
    if body.repeats(row):
        return False
    widest = max(map(extent, above))
    if (2 * widest <= extent(row) or (after_blank and widest < extent(row))) and not any(map(is_value, row)):
        return True
    lacks_only_the_first = not above[-1][0] and all(above[-1][1 : extent(row)])
    fuller = filled(row) > max(map(filled, above)) and not lacks_only_the_first
    return (after_blank or fuller) and body.misfits(row) > 0


def _is_comment(row: Row, width: int) -> bool:
    return row[0].startswith(("# ", "//")) and extent(row) < width


def _is_followed_by_a_header(rows: Sequence[Row], used: list[int]) -> bool:
    """Whether a header may yet come: after a blank row, or as names below a row of group headings."""
    return len(used) > 2 and (filled(rows[used[0]]) < filled(rows[used[1]]) or used[:5][-1] - used[0] > 4)


def _is_data(first: Row, body: Body) -> bool:
    """Whether the table's first row is a data row, so that there is no header."""
    values = [cell for cell in first if is_value(cell)]
    whole = [int(cell) for cell in values if cell.isdecimal() and len(cell) < 10]
    rising = len(whole) == len(values) and whole == sorted(set(whole))  # years, or numbered questions
    repeats = body.repeats(first)
    if body.misfits(first) or (not repeats and (rising or any(map(is_date, values[1:])))):
        return False
    return 2 * (len(values) + repeats) > filled(first)


def _is_subheading(row: Row, body: Body) -> bool:
    """Whether the row below the header holds units or question texts."""
    if not any(cell.strip("-–—") for cell in row):
        return not any(cell in body.cells(i) for i, cell in enumerate(row))
    words = {i: cell for i, cell in enumerate(row) if not is_missing_mark(cell)}
    if not body.misfits(row) or any(is_value(cell) or body.could_hold(i, cell) for i, cell in words.items()):
        return False
    misfits = {cell for i, cell in words.items() if body.holds_values(i)}
    # One word across the number columns, or one such as `refused`, is a respondent's answer.
    are_headings = len(misfits) > 1 and not any(map(_NO_ANSWER.fullmatch, misfits))
    return are_headings or all(_UNIT.fullmatch(cell) for cell in words.values())
