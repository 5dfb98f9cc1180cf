"""Where the table ends among a file's rows: blank rows, notes and totals below it.

A row is data unless something shows that it is not, since a row that is left out is lost to every result.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from trees.sources.readers.body import ROWS_COMPARED, Body, Row, cells_in, is_value
from trees.sources.readers.heading import extent, filled
from trees.sources.values.numbers import is_missing_mark, is_number, read_numbers

_NOTE = re.compile(
    r"# |©|\(\d+ rows?|(notes?|sources?|quelle|hinweis|fuente|fonte|nota|주|출처|자료)\s*[:)]", re.I
)
_FOOTNOTE = re.compile(r"[#*†]+\s*\w+ ")  # which an answer or a name may begin with too
_TOTAL = re.compile(
    r"((grand |sub)?total(s|e|es)?|sum|summe|gesamt(summe|ergebnis)?|"
    r"insgesamt|totaal|합계|총계|총합계|合計):?",
    re.I,
)
_LONGEST_ANSWER = 4  # in words, such as `prefer not to say`
# Of a column's sum, the least that its total may be. Subtotals among the rows make the sum twice the total.
_LEAST_TOTAL = 0.45


def count_footer(last_rows: Sequence[Row], body: Body, width: int) -> int:
    """How many of the table's last rows are blank rows, notes and totals."""
    n_rows = len(last_rows)
    rows = last_rows[: n_rows - _count_scattered_notes(last_rows, width)]
    start = end = len(rows)
    while width > 1 and start and extent(rows[start - 1]) <= 1 and not _is_entry(rows[start - 1], body):
        start -= 1
    # Rows of one cell are short data rows, until one of them is plainly a note.
    for i in range(start, len(rows)):
        if any(rows[i]) and _is_note(rows[i], rows[:start], body, i > 0 and not any(rows[i - 1])):
            end = i
            break
    while end and not any(rows[end - 1]):
        end -= 1
    if end > 1 and _is_total(rows[end - 1], rows[: end - 1], body):
        end -= 1
    return n_rows - end


def may_be_footer(last_row: Row, width: int) -> bool:
    """If not, `count_footer` would find none."""
    return extent(last_row) <= 1 or _may_be_remark(last_row, width) or is_named_total(last_row)


def _may_be_remark(row: Row, width: int) -> bool:
    is_record = filled(row) > 1 and row[0]  # such as a name, and `refused`
    return 2 * filled(row) <= width and not is_record and not any(map(is_value, row))


def is_named_total(row: Row) -> bool:
    word, *others = [cell for cell in row if cell] or [""]
    return bool(_TOTAL.fullmatch(word)) and all(is_number(cell) or is_missing_mark(cell) for cell in others)


def _is_entry(row: Row, body: Body) -> bool:
    """Whether some cell of the row belongs in its column."""
    return any(cell and body.could_hold(column, cell) for column, cell in enumerate(row))


def _count_scattered_notes(rows: Sequence[Row], width: int) -> int:
    """Remarks typed anywhere below a table: sparse rows of words that do not belong in their columns."""
    start = len(rows)
    while start and _may_be_remark(rows[start - 1], width):
        start -= 1
    above = [row for row in rows[max(0, start - ROWS_COMPARED) : start] if any(row)]
    body = Body(above)
    start = next((i + 1 for i in reversed(range(start, len(rows))) if _is_entry(rows[i], body)), start)
    # Where records may lack their first cell, only a blank row sets remarks apart from them.
    if not all(row[0] for row in above):
        start = next((i for i in range(start, len(rows)) if not any(rows[i])), len(rows))
    words = [
        (i, cell) for row in rows[start:] for i, cell in enumerate(row) if i and not is_missing_mark(cell)
    ]
    # One word among numbers, such as `refused`, is a respondent's answer.
    misfits = {cell for i, cell in words if body.holds_values(i)}
    has_note = any(
        filled(row) == 1 < extent(row)
        and _is_marked("".join(row))
        and (not any(rows[i - 1]) or body.misfits(row))
        for i, row in enumerate(rows[start:], start)
    )
    if start and (len(misfits) > 1 or has_note):
        # Rows of one cell above the remarks may be data, unless the first column is always followed by more.
        is_always_full = all(2 * filled(row) > width for row in rows[:start] if any(row))
        while not is_always_full and extent(rows[start]) <= 1:
            start += 1
        return len(rows) - start
    return 0


def _is_marked(text: str) -> bool:
    return bool(_NOTE.match(text) or _FOOTNOTE.match(text))


def _is_note(row: Row, before: Sequence[Row], body: Body, after_blank: bool) -> bool:
    """Of a row that has only its first cell."""
    text, column = row[0], [each[0] for each in before if any(each)] + body.cells(0)
    if not column or text in column or is_value(text):
        return False
    n_words, longest = len(text.split()), max(len(cell.split()) for cell in column)
    # A program writes a record with all its delimiters, and a note without.
    is_apart = after_blank or len(row) == 1
    if text == "```" or (_is_marked(text) and (is_apart or body.holds_values(0))):
        return True
    if body.holds_values(0):
        return n_words > (1 if is_apart else _LONGEST_ANSWER)
    if _NOTE.match(text):
        return n_words > longest
    return n_words > 2 * longest + (0 if after_blank else 2) and (is_apart or _is_marked(text))


def _is_total(row: Row, before: Sequence[Row], body: Body) -> bool:
    """`Total` may also be a firm's name, and `Sum` a person's."""
    position, word = next((i, cell) for i, cell in enumerate(row) if cell)
    earlier = Body(before[-ROWS_COMPARED:])
    if not is_named_total(row) or word in body.cells(position) + cells_in(before, position):
        return False
    if not any(before[-1]) or body.holds_values(position):
        return True
    # A record would have its words too, in the columns that always have some.
    lacks_words = any(
        not cell and not earlier.holds_values(i) and len(cells_in(before, i)) == sum(map(any, before))
        for i, cell in enumerate(row)
    )
    numbers = {i: cell for i, cell in enumerate(row) if is_number(cell)}
    return bool(numbers) and (
        lacks_words or any(_is_sum(cell, cells_in(before, i)) for i, cell in numbers.items())
    )


def _is_sum(cell: str, above: list[str]) -> bool:
    """Of a long file only the last rows are at hand, so a total may be far more than their sum."""
    read = read_numbers(pa.array([*filter(is_number, above), cell]))
    if read is None or len(read.values) < 2:
        return False
    parts, total = read.values[:-1], read.values[-1]
    is_beyond = abs(total) > np.abs(parts).max() and abs(total) >= _LEAST_TOTAL * abs(parts.sum())
    return bool(is_beyond or (total and np.isclose(total, parts.sum(), rtol=1e-3)))
