"""Where the table lies among a file's rows: titles and the header above it, notes and totals below."""

import re
from collections import Counter
from collections.abc import Sequence

from trees.sources.values.dates import is_date
from trees.sources.values.numbers import is_missing_mark, is_number

Row = Sequence[str]  # trimmed cells

_MOST_ROWS_ABOVE = 60
_ROWS_COMPARED = 200
_NOTE = re.compile(
    r"[#*©†]\s*\w+ |\(\d+ rows?|(notes?|sources?|quelle|hinweis|fuente|fonte|nota|주|출처|자료)\s*[:)]", re.I
)
_UNIT = re.compile(r"\(.+\)|\[.+\]|[%$€£]|°[CF]|[kcm]?[gm]|EUR|USD|years?|days?")
_TOTAL = re.compile(
    r"((grand |sub)?total(s|e|es)?|sum|summe|gesamt(summe|ergebnis)?|"
    r"insgesamt|totaal|합계|총계|총합계|合計):?",
    re.I,
)


def filled(row: Row) -> int:
    return sum(map(bool, row))


def extent(row: Row) -> int:
    """The row's length without its empty cells at the end."""
    return next((i + 1 for i in reversed(range(len(row))) if row[i]), 0)


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


class Body:
    """The first data rows, against which a doubtful row is judged."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows[:_ROWS_COMPARED]

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self._rows if column < len(row) and row[column]]

    def holds_values(self, column: int) -> bool:
        """Whether the column is numbers or dates."""
        cells = [cell for cell in self.cells(column)[:30] if not is_missing_mark(cell)]
        return bool(cells) and all(map(_is_value, cells))

    def misfits(self, row: Row) -> int:
        """How many of the row's cells are words in a column of numbers or dates, counting up to 3."""
        words = (i for i, cell in enumerate(row) if not is_missing_mark(cell) and not _is_value(cell))
        return sum(1 for _ in zip(range(3), filter(self.holds_values, words), strict=False))

    def repeats(self, row: Row) -> int:
        """How many of the row's words are among several categories of their column."""
        columns = ((cell, set(self.cells(i))) for i, cell in enumerate(row) if cell and not _is_value(cell))
        return sum(cell in cells and len(cells) > 1 for cell, cells in columns)


def find_header(rows: Sequence[Row]) -> int:
    """The position of the first row of the table, among a file's first rows, of which one is not blank."""
    used = [i for i, row in enumerate(rows) if any(row)]
    width = Counter(extent(rows[i]) for i in reversed(used)).most_common(1)[0][0]
    if width == 1:
        width = max(extent(rows[i]) for i in used[:_MOST_ROWS_ABOVE])
    titles = [extent(rows[i]) == 1 < width or _is_comment(rows[i], width) for i in used]
    used = used[titles.index(False) if False in titles else 0 :]
    for n_above, i in enumerate(used[:_MOST_ROWS_ABOVE]):
        row = rows[i]
        if extent(row) < width or filled(row) < 0.6 * width or 2 * sum(map(_is_value, row)) >= filled(row):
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
    if (2 * widest <= extent(row) or (after_blank and widest < extent(row))) and not any(map(_is_value, row)):
        return True
    lacks_only_the_first = not above[-1][0] and all(above[-1][1 : extent(row)])
    fuller = filled(row) > max(map(filled, above)) and not lacks_only_the_first
    return (after_blank or fuller) and body.misfits(row) > 0


def _is_comment(row: Row, width: int) -> bool:
    return row[0].startswith(("# ", "//")) and extent(row) < width


def _is_followed_by_a_header(rows: Sequence[Row], used: list[int]) -> bool:
    """Whether a header may yet come: after a blank row, or as names below a row of group headings."""
    return len(used) > 2 and (filled(rows[used[0]]) < filled(rows[used[1]]) or used[:5][-1] - used[0] > 4)


def is_data(first: Row, body: Body) -> bool:
    """Whether the table's first row is a data row, so that there is no header."""
    values = [cell for cell in first if _is_value(cell)]
    whole = [int(cell) for cell in values if cell.isdecimal() and len(cell) < 10]
    rising = len(whole) == len(values) and whole == sorted(set(whole))  # years, or numbered questions
    repeats = body.repeats(first)
    if body.misfits(first) or (not repeats and (rising or any(map(is_date, values[1:])))):
        return False
    return 2 * (len(values) + repeats) > filled(first)


def is_subheading(row: Row, body: Body) -> bool:
    """Whether the row below the header holds units or question texts."""
    if not any(cell.strip("-–—") for cell in row):
        return not any(cell in body.cells(i) for i, cell in enumerate(row))
    words = {i: cell for i, cell in enumerate(row) if not is_missing_mark(cell)}
    if not body.misfits(row) or any(_is_value(cell) or cell in body.cells(i) for i, cell in words.items()):
        return False
    misfits = {cell for i, cell in words.items() if body.holds_values(i)}
    # One word across the number columns, such as `refused`, is a respondent's answer.
    return len(misfits) > 1 or all(_UNIT.fullmatch(cell) for cell in words.values())


def count_footer(last_rows: Sequence[Row], body: Body, width: int) -> int:
    """How many of the table's last rows are blank rows, notes and totals. In doubt, a row is data."""
    n_rows = len(last_rows)
    last_rows = last_rows[: n_rows - _count_scattered_notes(last_rows, width)]
    start = len(last_rows)
    while width > 1 and start and extent(last_rows[start - 1]) <= 1:
        start -= 1
    # Rows of one cell are short data rows, until one of them is plainly a note.
    for i in range(start, len(last_rows)):
        after_blank = i > 0 and not any(last_rows[i - 1])
        if any(last_rows[i]) and _is_note(last_rows[i][0], last_rows[:start], body, after_blank):
            end = i
            break
    else:
        end = len(last_rows)
    while end and not any(last_rows[end - 1]):
        end -= 1
    if end > 1 and _is_total(last_rows[end - 1], last_rows[: end - 1], body):
        end -= 1
    return n_rows - end


def _count_scattered_notes(rows: Sequence[Row], width: int) -> int:
    """Remarks typed anywhere below a table: sparse rows of words that do not belong in their columns."""
    start = len(rows)
    while start and 2 * filled(rows[start - 1]) <= width and not any(map(_is_value, rows[start - 1])):
        start -= 1
    body = Body(rows[max(0, start - _ROWS_COMPARED) : start])
    for i in reversed(range(start, len(rows))):
        if any(cell in body.cells(column) for column, cell in enumerate(rows[i])):
            start = i + 1
            break
    words = [
        (i, cell) for row in rows[start:] for i, cell in enumerate(row) if i and not is_missing_mark(cell)
    ]
    # One word among numbers, such as `refused`, is a respondent's answer.
    misfits = {cell for i, cell in words if body.holds_values(i)}
    has_note = any(filled(row) == 1 < extent(row) and _NOTE.match("".join(row)) for row in rows[start:])
    if start and (len(misfits) > 1 or has_note):
        # Rows of one cell above the remarks may be data, unless the first column is always followed by more.
        is_always_full = all(2 * filled(row) > width for row in rows[:start] if any(row))
        while not is_always_full and extent(rows[start]) <= 1:
            start += 1
        return len(rows) - start
    return 0


def _is_note(text: str, before: Sequence[Row], body: Body, after_blank: bool) -> bool:
    column = [row[0] for row in before if any(row)] + body.cells(0)
    if not column or text in column or _is_value(text):
        return False
    n_words, longest = len(text.split()), max(len(cell.split()) for cell in column)
    unlike = body.holds_values(0) or (after_blank and n_words > longest) or n_words > 2 * longest + 2
    return text == "```" or bool(_NOTE.match(text)) or (n_words > 1 and unlike)


def _is_total(row: Row, before: Sequence[Row], body: Body) -> bool:
    position, word = next((i, cell) for i, cell in enumerate(row) if cell)
    earlier = body.cells(position) + [other[position] for other in before if position < len(other)]
    if not _TOTAL.fullmatch(word) or word in earlier:
        return False
    return all(is_number(cell) or is_missing_mark(cell) for cell in row[position + 1 :])
