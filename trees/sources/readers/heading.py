"""Where the table begins among a file's rows: titles above it, and a heading of one row, several or none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from trees.base.errors import InputError
from trees.base.wording import counted, listed
from trees.sources.options import ReadOptions
from trees.sources.readers.body import Body, Row, is_value
from trees.sources.readers.levels import MOST_LEVELS, completes, count_levels, names_and_titles
from trees.sources.values.dates import is_date

NO_ROWS = "The file has column names but no rows of data."
_MOST_ROWS_ABOVE = 60


class Record(NamedTuple):
    """A row of delimited text, and where it stands."""

    cells: list[str]
    trimmed: list[str]
    line: int  # where it starts, from 1
    end: int  # the offset of the byte after it


@dataclass(frozen=True)
class Heading:
    """What the rows above a table's data say."""

    names: list[str]  # one for each cell of a full row; maybe empty or repeated
    header_row: int | None  # the line of the names, if there is one
    n_records: int  # above the data
    first_rows: list[list[str]]  # of the data
    notes: list[str]
    levels: list[list[str]] = field(default_factory=list)  # the heading's rows, as they are written
    titles: list[str] = field(default_factory=list)  # one for each name, or none


def read_heading(records: Sequence[Record], options: ReadOptions) -> Heading:
    """`records` are a file's first, from the header row if one is given. One of them is not blank."""
    rows = [record.trimmed for record in records]
    top, n_levels = _find_top(rows, options)
    header, notes = records[top], []
    if header.line > 1:
        above = f": {shown(rows[:top])}" if any(map(any, rows[:top])) else ""
        notes.append(f"Left out {counted(header.line - 1, 'line')} above the table{above}.")

    if options.header is False:
        data = [row for row in rows[top:] if any(row)]
        return Heading([""] * max(len(row) for row in data), None, top, data, notes)
    is_stated = options.header or options.header_row or options.heading_rows
    if not is_stated and n_levels == 1 and _lacks_header(table := [row for row in rows[top:] if any(row)]):
        notes.append("The first row looks like data and was kept as data. If it is not, set the header row.")
        return Heading(_fitted([""] * len(header.cells), table), None, top, table, notes)

    below = [i for i in range(top + 1, len(rows)) if any(rows[i]) and rows[i] != rows[top]]
    if not (data := [rows[i] for i in below]):
        raise InputError(NO_ROWS)
    has_row_names = _has_row_names(header.cells, data)
    levels = [[""] * has_row_names + header.cells]
    if has_row_names:
        notes.append("The header has one cell fewer than the rows, so their first was read as a row name.")
    table = [list(map(str.strip, levels[0])), *data]
    n_levels = options.heading_rows or count_levels(table, n_levels)
    if n_levels > len(data):
        raise InputError(NO_ROWS)
    levels, data = levels + table[1:n_levels], table[n_levels:]
    if n_levels == 1:
        return Heading(_fitted(levels[0], data), header.line, top + 1, data, notes, levels)
    names, titles = names_and_titles([table[0], *levels[1:]])
    names = _fitted(names, data)
    titles += [""] * (len(names) - len(titles))
    notes.append(_levels_note(records[below[0]].line, levels[1:], has_titles=any(titles)))
    end = below[n_levels - 2] + 1
    return Heading(names, header.line, end, data, notes, levels, titles if any(titles) else [])


def _levels_note(line: int, lower: Sequence[Row], *, has_titles: bool) -> str:
    what = f"line {line} as a second heading"
    if len(lower) > 1:
        what = f"{len(lower)} rows from line {line} as further headings"
    use = ", with the columns' titles" if has_titles else ""
    return f"Read {what}{use}: {shown(lower)}. If that is wrong, set the number of heading rows."


def _find_top(rows: Sequence[Row], options: ReadOptions) -> tuple[int, int]:
    """Where the table starts, and how many rows of heading that shows it to have."""
    used = [i for i, row in enumerate(rows) if any(row)]
    if options.header_row or options.header is False:
        return used[0], 1
    found = _find_header(rows)
    # The name of a single column, above its row names, is no title.
    if (
        found == 1
        and [row[:1] for row in rows[1:4]] == [["1"], ["2"], ["3"]]
        and _has_row_names(rows[0], rows[1:])
    ):
        return 0, 1
    top, levels = found, [rows[found]]
    for above in reversed(used[: used.index(found)][1 - MOST_LEVELS :]):
        if not completes(rows[above], levels, is_next=above == top - 1):
            break
        top, levels = above, [rows[above], *levels]
    if top < found and _is_data(rows[found], Body([rows[i] for i in used if i > found])):
        return found, 1
    return top, len(levels)


def _has_row_names(header: Row, data: Sequence[Row]) -> bool:
    """R writes a first column of row names, and no cell for it in the header."""
    one_longer = all(len(row) == len(header) + 1 for row in data) and any(row[-1] for row in data)
    return one_longer and len({row[0] for row in data}) == len(data) > 2


def _fitted(names: list[str], data: Sequence[Row]) -> list[str]:
    """The names, with an empty one for each further cell that the data rows have."""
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
    length = len(row)
    while length and not row[length - 1]:
        length -= 1
    return length


def _find_header(rows: Sequence[Row]) -> int:
    """The position of the first row of the table, among a file's first rows, of which one is not blank."""
    used = [i for i, row in enumerate(rows) if any(row)]
    width = Counter(extent(rows[i]) for i in reversed(used)).most_common(1)[0][0]
    if width == 1:
        width = max(extent(rows[i]) for i in used[:_MOST_ROWS_ABOVE])
    are_titles = (extent(rows[i]) == 1 < width or _is_comment(rows[i], width) for i in used)
    used = used[next((n for n, is_title in enumerate(are_titles) if not is_title), 0) :]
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


def _lacks_header(rows: Sequence[Row]) -> bool:
    first, others = rows[0], [row for row in rows if row != rows[0]]
    if others and _has_row_names(first, others):
        return False
    body = Body(others[:-1])
    # Joined files repeat their header, but not twice running. Tick boxes hold their own names, or nothing.
    recurs = any(one == other == first for one, other in pairwise(rows[1:]))
    are_boxes = bool(others) and all(set(body.cells(i)) <= {cell} for i, cell in enumerate(first))
    return (recurs and not are_boxes and not body.misfits(first)) or (bool(others) and _is_data(first, body))


def _is_data(first: Row, body: Body) -> bool:
    """Whether the table's first row is a data row, so that there is no header."""
    if body.misfits(first):
        return False
    values = [cell for cell in first if is_value(cell)]
    whole = [int(cell) for cell in values if cell.isdecimal() and len(cell) < 10]
    rising = len(whole) == len(values) and whole == sorted(set(whole))  # years, or numbered questions
    if rising and len(whole) == len(first) and body.surrounds(whole):
        steps = {high - low for low, high in pairwise(whole)}
        rising = steps == {1} or (len(steps) == 1 < len(whole) - 1) or all(1900 < n < 2100 for n in whole)
    periods = any(is_date(cell) and not any(map(is_date, body.cells(i)[:9])) for i, cell in enumerate(first))
    codes = body.codes(first)
    are_numbered = len({code.rstrip("0123456789") for code in codes}) == 1 < len(codes) == filled(first)
    repeats = body.repeats(first) + (0 if are_numbered and codes == sorted(codes) else len(codes))
    if not repeats and (rising or periods):
        return False
    return 2 * (len(values) + repeats) > filled(first)
