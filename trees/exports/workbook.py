"""The segments, gains, validation and settings as an Excel workbook."""

import math
import re
from collections.abc import Sequence
from functools import cache
from io import BytesIO
from typing import Any

import wcwidth
import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from trees.analysis.result import Result
from trees.exports import about
from trees.reports import assessment_tables, stability, verdict, wording
from trees.reports.gains_tables import node_table, percentile_table
from trees.reports.layout import ACCENT, CAUTION, MUTED, TINT, WHITE
from trees.reports.segments import segments_table
from trees.reports.tables import Cell, Group, ReportTable, words

_NARROWEST, _WIDEST = 9, 80  # columns, in characters
# A cell holds 32,767 UTF-16 units, of which a character takes one or two. XlsxWriter drops the rest.
_CELL_UNITS, _PART = 32_767, 16_000
_CONTINUED = "Long texts"
_BODY = {"valign": "top", "bottom": 1, "bottom_color": "#dde2e8"}
_HEADER = {"bold": True, "font_color": WHITE, "bg_color": ACCENT, "valign": "vcenter"}
_KINDS: dict[str, dict[str, Any]] = {
    "words": {"align": "left", "text_wrap": True},
    "right": {"bold": True, "bg_color": TINT},
    "weak": {"bold": True, "font_color": CAUTION},
}


def workbook(result: Result) -> bytes:
    grown, focus, subject = about.exported(result), result.focus, about.subject(result)
    sheets = {
        "Segments": (f"For {subject}.", [segments_table(result)]),
        "Gains by node": (
            f"For {subject}.",
            [node_table("", grown, focus, wording.rows_heading(result.settings))],
        ),
        "Gains by percentile": (f"For {subject}.", [percentile_table("", grown, focus)]),
        "Validation": (assessment_tables.validation_note(result.settings), about.assessments(result)),
        **({"Stability": (stability.summary(result), stability.tables(result))} if result.stability else {}),
        "Settings": (verdict.sample_note(result), [about.settings_table(result)]),
    }
    file, rests = BytesIO(), list[list[Cell]]()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, (note, tables) in sheets.items():
            heading = about.title(result) if name == "Segments" else name
            _Sheet(book, name, rests).fill(heading, (about.subtitle(result), note), tables)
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

    def fill(self, heading: str, notes: Sequence[str], tables: Sequence[ReportTable]) -> None:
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
        if sheet.name == "Segments":
            sheet.autofilter(first - 1, 0, row - 2, max(self.widths))
        for column, width in self.widths.items():
            sheet.set_column(column, column, width + 2)
        sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{row}"})
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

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
                    row, column, cell.value, self.style(**style, num_format=_format(cell))
                )
            else:
                self._text(row, column, cell.text, self.style(**style))
            self._widen(column, wcwidth.width(cell.text))

    def _widen(self, column: int, width: int) -> None:
        self.widths[column] = min(_WIDEST, max(self.widths.get(column, _NARROWEST), width))

    def _text(self, row: int, column: int, text: str, style: Any) -> None:
        """Never `write`, which makes formulas and links of what looks like them."""
        if len(text.encode("utf-16-le")) > 2 * _CELL_UNITS:
            place = [words(self.sheet.name), words(xl_rowcol_to_cell(row, column))]
            self.rests += [[*place, words(text[i : i + _PART])] for i in range(_PART, len(text), _PART)]
            text = f"{text[:_PART]}… (goes on in the sheet “{_CONTINUED}”)"
        if not text:
            self.sheet.write_blank(row, column, None, style)
        elif text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a string for its own XML, and would not escape it.
            self.sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
        else:
            self.sheet.write_string(row, column, text, style)


def _format(cell: Cell) -> str:
    """The number format that shows a value as its text does."""
    if cell.text.endswith("%"):
        return "0.0%"
    if cell.kind == "words" or "e" in cell.text:
        return "General"
    decimals = re.search(r"\.(\d+)", cell.text)
    return f"#,##0.{'0' * len(decimals[1])}" if decimals else "#,##0"
