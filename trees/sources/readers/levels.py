"""A heading of several rows: how many rows it has, and the names and titles that they give the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from trees.sources.readers.body import Body, Row, is_value
from trees.sources.values.numbers import is_missing_mark
from trees.sources.values.open_ends import is_open_end

MOST_LEVELS = 4
_QUALTRICS_ROWS = 3
_NO_ANSWER = re.compile(
    r"refus\w+|declined|unknown|unsure|none|missing|skipped|withheld|other|"
    r"(do ?n.?t|do not|not|prefer not) .+|no (answer|response|idea|data)",
    re.I,
)
_UNIT = re.compile(r"\(.+\)|\[.+\]|[%$€£]|°[CF]|[kcm]?[gm]|EUR|USD|years?|days?")
_YEAR = re.compile(r"(19|20)\d\d")
_IMPORT_ID = re.compile(r"""\{\s*["']+ImportId["']""")  # Qualtrics' third row
_PLACEHOLDERS = ("Response", "Open-Ended Response")  # SurveyMonkey's, below a question that has no parts


def count_levels(rows: Sequence[Row], known: int = 1) -> int:
    """How many of a table's first rows are its heading, given that the first `known` are."""
    for n_levels in range(max(known, 2), _QUALTRICS_ROWS + 1):
        if any(map(is_import_ids, rows[n_levels - 1 : n_levels])):
            return n_levels
    # Most tables have a name for each column, and numbers right below.
    is_named = all(rows[0]) and len(set(rows[0])) == len(rows[0])
    if is_named and any(3 * sum(map(is_value, row)) >= len(row) == len(rows[0]) for row in rows[1:2]):
        return known
    # The deepest first, since a lower heading would pass for the data that a higher one is held against.
    for n_levels in range(min(MOST_LEVELS, len(rows) - 3), known, -1):
        body = Body(rows[n_levels:-1])
        *upper, last = (_Level(rows[i], rows[:i], body) for i in range(known, n_levels))
        if n_levels == 2:
            is_heading = last.is_sure() or last.is_likely()
        else:
            is_heading = last.is_sure() and all(level.is_possible() for level in upper)
        if is_heading:
            return n_levels
    return known


def is_import_ids(row: Row) -> bool:
    """Most of them, since users add columns of their own."""
    return 2 * len(list(filter(_IMPORT_ID.match, row))) > len(list(filter(None, row)))


def completes(upper: Row, levels: Sequence[Row], *, is_next: bool) -> bool:
    """Whether a row above a heading is a part of it, since it tells columns apart that the heading cannot."""
    if len(list(filter(None, upper))) < 2 or upper[0].endswith(":") or upper[0].startswith(("#", "//")):
        return False
    if any(map(is_import_ids, levels)):
        return len(levels) < _QUALTRICS_ROWS
    if any(cell in _PLACEHOLDERS for cell in levels[0]) and not levels[0][0]:
        return len(levels) == 1
    if not is_next or any(is_value(cell) and not _YEAR.fullmatch(cell) for cell in upper):
        return False
    if len(levels) > 1 and upper[0] == levels[0][0] != "":  # a cell that is merged down through them all
        return True
    before, after = (set(_paths(each, len(upper))) - {()} for each in (levels, [upper, *levels]))
    return len(after) > len(before)


def names_and_titles(levels: Sequence[Row]) -> tuple[list[str], list[str]]:
    """A column under a shared heading is named by all its levels. Any other keeps its first, with a title."""
    has_ids = any(map(is_import_ids, levels))
    levels = [levels[0], *(row for row in levels[1:] if not is_import_ids(row) and not _is_dashes(row))]
    paths = _paths(levels)
    shared = set() if has_ids else _shared(paths, depth=1)
    names = [" - ".join(path if i in shared else path[:1]) for i, path in enumerate(paths)]
    if shared or any(cell in _PLACEHOLDERS for row in levels[1:] for cell in row):
        titles = [" - ".join(path) for path in paths]
    else:  # short names, and below them the questions
        titles = [" - ".join(part for part in path[1:] if not _UNIT.fullmatch(part)) for path in paths]
    titles, uses = [" ".join(title.split()) for title in titles], Counter(titles)
    return names, [
        "" if title in ("", " ".join(name.split())) else f"{title} ({name})" if uses[title] > 1 else title
        for name, title in zip(names, titles, strict=True)
    ]


def _paths(levels: Sequence[Row], width: int = 0) -> list[tuple[str, ...]]:
    """Each column's headings from the top. An empty cell continues the group to its left."""
    paths: list[tuple[str, ...]] = []
    left: list[str] = []
    for cells in zip_longest(*levels, [""] * width, fillvalue=""):
        column = list(cells)
        for level, cell in enumerate(cells if left else ()):
            is_group = any(lower not in ("", left[level]) for lower in left[level + 1 :])
            if not cell and is_group and any(cells[level + 1 :]) and column[:level] == left[:level]:
                column[level] = left[level]
        lower = (cell for cell in column[1:] if cell not in _PLACEHOLDERS)
        paths.append(tuple(dict.fromkeys(filter(None, (column[0], *lower)))))
        left = column
    return paths


def _shared(paths: Sequence[tuple[str, ...]], depth: int | None = None) -> set[int]:
    """The columns that their headings, down to a depth, do not tell from a neighbour."""
    pairs = enumerate(pairwise(path[:depth] for path in paths))
    return {i + step for i, (left, right) in pairs if not right or right == left for step in (0, 1)}


def _is_dashes(row: Row) -> bool:
    return not any(cell.strip("-–—") for cell in row)


def _letters(cell: str) -> str:
    return "".join(filter(str.isalnum, cell.casefold()))


class _Level:
    """A row below the header, which is data unless its cells show that it is not."""

    def __init__(self, row: Row, above: Sequence[Row], body: Body) -> None:
        self._row, self._above, self._body = row, above, body
        self._words = {i: cell for i, cell in enumerate(row) if not is_missing_mark(cell)}

    def is_sure(self) -> bool:
        """Whether it is dashes or units, is marked as a heading, or names the parts of groups."""
        if _is_dashes(self._row):
            return not any(cell in self._body.cells(i) for i, cell in enumerate(self._row))
        words, body = self._words, self._body
        signs = [i for i, cell in words.items() if self._is_sign(i, cell)]
        shared = _shared(_paths(self._above, len(self._row)))
        if not signs and not shared:
            return self._is_units()
        # A box's label is what its column holds when ticked, and a group's parts may be numbered.
        answers = [
            i
            for i, cell in words.items()
            if i not in signs and self._is_answer(i, cell) and not body.is_box(i, cell)
            if not (i in shared and (signs or self._is_new_year(i, cell)))
        ]
        if answers:
            return len(signs) > 2 * len(answers)
        has_stub = not self._row[0] and body.is_full(0)  # no record lacks its first cell
        parts = {
            cell
            for i, cell in words.items()
            if i in shared and not _NO_ANSWER.fullmatch(cell)
            if (has_stub if body.is_box(i, cell) or is_value(cell) else body.is_closed(i))
        }
        if signs:
            return len(signs) > 1 or has_stub or bool(parts) or body.misfits(self._row) > 0
        return len(parts) > 1 or self._is_units()

    def is_likely(self) -> bool:
        """Whether it has texts such as questions above the columns of numbers, and no answer."""
        if self._has_answer():
            return False
        misfits = {cell for i, cell in self._words.items() if self._body.holds_values(i)}
        # One word across the number columns, or one such as `refused`, is a respondent's answer.
        return len(misfits) > 1 and not any(_NO_ANSWER.fullmatch(c) or is_open_end(c) for c in misfits)

    def is_possible(self) -> bool:
        """Enough for a row between two that are headings."""
        is_in_groups = bool(_shared(_paths(self._above, len(self._row))))
        return (is_in_groups and not self._has_answer()) or self.is_sure() or self.is_likely()

    def _is_sign(self, column: int, cell: str) -> bool:
        """Whether only a heading would have the cell: a placeholder, a question, or the name above again."""
        above = self._above[-1][column] if column < len(self._above[-1]) else ""
        is_echo = _letters(cell) == _letters(above) != "" and not is_value(cell)
        if not (is_echo or cell in _PLACEHOLDERS or cell.endswith(("?", "？"))):
            return False
        cells = self._body.cells(column)
        if cell in _PLACEHOLDERS or cell in cells:
            return cell not in cells
        return bool(cells) if is_echo else self._body.is_closed(column)

    def _is_answer(self, column: int, cell: str) -> bool:
        return is_value(cell) or self._body.could_hold(column, cell)

    def _has_answer(self) -> bool:
        return any(self._is_answer(i, cell) for i, cell in self._words.items())

    def _is_new_year(self, column: int, cell: str) -> bool:
        return bool(_YEAR.fullmatch(cell)) and not any(map(_YEAR.fullmatch, self._body.cells(column)))

    def _is_units(self) -> bool:
        are_units = all(map(_UNIT.fullmatch, self._words.values()))
        return are_units and self._body.misfits(self._row) > 0 and not self._has_answer()
