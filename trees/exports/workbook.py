"""The findings, segments, charts, validation and settings as an Excel workbook."""

import math
from collections.abc import Sequence
from functools import cache
from io import BytesIO
from typing import Any

import wcwidth
import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from trees.analysis.result import Result
from trees.exports.contents import SEGMENTS, contents
from trees.exports.sections import number_format
from trees.exports.sheet_charts import add_charts
from trees.exports.sheet_text import fits_a_cell, write_text
from trees.reports.layout import ACCENT, CAUTION, MUTED, TINT, WHITE
from trees.reports.segments import segments_table
from trees.reports.tables import Cell, Group, ReportTable, words

_NARROWEST, _WIDEST = 9, 80  # columns, in characters
_PART = 16_000  # characters, which always fit a cell
_CONTINUED = "Long texts"
_BODY = {"valign": "top", "bottom": 1, "bottom_color": "#dde2e8"}
_HEADER = {"bold": True, "font_color": WHITE, "bg_color": ACCENT, "valign": "vcenter"}
_KINDS: dict[str, dict[str, Any]] = {
    "words": {"align": "left", "text_wrap": True},
    "right": {"bold": True, "bg_color": TINT},
    "weak": {"bold": True, "font_color": CAUTION},
}


def workbook(result: Result, *, statistics: bool = True) -> bytes:
    said = contents(result, statistics=statistics)
    file, rests = BytesIO(), list[list[Cell]]()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        # Programs read the first sheet, and people the one that is open.
        segments, *others = (*said.leading, *said.closing)
        _Sheet(book, SEGMENTS, rests).fill(
            said.title, (said.subtitle, segments.note), [segments_table(result)]
        )
        found = ReportTable(
            "", [Group("", ["Findings"], words=True)], [[words(x.text)] for x in said.findings]
        )
        first = _Sheet(book, "Findings", rests)
        first.fill(said.title, [said.subtitle], [found])
        first.sheet.activate()
        if charts := [chart for section in said.leading for chart in section.charts]:
            drawn = _Sheet(book, "Charts", rests)
            add_charts(book, drawn.sheet, drawn.fill("Charts", [said.subtitle], []), charts)
        for each in others:
            _Sheet(book, each.title, rests).fill(each.title, (said.subtitle, each.note), each.tables)
        if rests:
            table = ReportTable("", [Group("", ["Sheet", "Cell", "Goes on"], words=True)], rests)
            _Sheet(book, _CONTINUED, []).fill(_CONTINUED, ["What did not fit in a cell, in order."], [table])
    return file.getvalue()


class _Sheet:
    def __init__(self, book: Any, name: str, rests: list[list[Cell]]) -> None:
        """`rests` gains a row for each further part of a text that is too long for its cell."""
        self.sheet, self.rests = book.add_worksheet(name), rests
        self.style = cache(lambda **properties: book.add_format(properties))
        self.widths: dict[int, int] = {}

    def fill(self, heading: str, notes: Sequence[str], tables: Sequence[ReportTable]) -> int:
        """Returns the first free row."""
        sheet = self.sheet
        self._text(0, 0, heading, self.style(bold=True, font_size=15))
        sheet.set_row(0, 24)
        for row, note in enumerate(notes, 1):
            self._text(row, 0, note, self.style(font_color=MUTED))
        row = len(notes) + 2
        for table in tables:
            if len(tables) > 1:
                self._text(row, 0, table.title, self.style(bold=True, font_size=12))
                row += 1
            first = self._header(row, table)
            for i, cells in enumerate(table.rows, first):
                self._row(i, cells)
            if len(tables) == 1:
                sheet.freeze_panes(first, 0)
                sheet.repeat_rows(row, first - 1)
            row = first + len(table.rows) + 1
        if sheet.name == SEGMENTS:
            sheet.autofilter(first - 1, 0, row - 2, max(self.widths))
        for column, width in self.widths.items():
            sheet.set_column(column, column, width + 2)
        sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{row}"})
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return row

    def _header(self, row: int, table: ReportTable) -> int:
        """Returns the row after it."""
        column, names_row = 0, row + table.has_headings
        for group in table.groups:
            if table.has_headings:
                style = self.style(**_HEADER, align="center_across", bottom=int(bool(group.heading)))
                for i in range(len(group.columns)):
                    self._text(row, column + i, "" if i else group.heading, style)
            for name in group.columns:
                self._text(
                    names_row, column, name, self.style(**_HEADER, align="left" if group.words else "right")
                )
                self._widen(column, wcwidth.width(name) + 2)
                column += 1
        self.sheet.set_row(names_row, 20)
        return names_row + 1

    def _row(self, row: int, cells: Sequence[Cell]) -> None:
        for column, cell in enumerate(cells):
            style = {**_BODY, "align": "right", **_KINDS.get(cell.kind, {})}
            if cell.value is not None and math.isfinite(cell.value):
                self.sheet.write_number(
                    row, column, cell.value, self.style(**style, num_format=number_format(cell))
                )
            else:
                self._text(row, column, cell.text, self.style(**style))
            self._widen(column, wcwidth.width(cell.text))

    def _widen(self, column: int, width: int) -> None:
        self.widths[column] = min(_WIDEST, max(self.widths.get(column, _NARROWEST), width))

    def _text(self, row: int, column: int, text: str, style: Any) -> None:
        if not fits_a_cell(text):
            place = [words(self.sheet.name), words(xl_rowcol_to_cell(row, column))]
            self.rests += [[*place, words(text[i : i + _PART])] for i in range(_PART, len(text), _PART)]
            text = f"{text[:_PART]}… (goes on in the sheet “{_CONTINUED}”)"
        write_text(self.sheet, row, column, text, style)
