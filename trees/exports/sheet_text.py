"""Users' text in a spreadsheet's cell, where it must stay text."""

from typing import Any

CELL_UNITS = 32_767  # of UTF-16, of which a character takes one or two. XlsxWriter drops the rest


def fits_a_cell(text: str) -> bool:
    return len(text.encode("utf-16-le")) <= 2 * CELL_UNITS


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> Any:
    """In place of XlsxWriter's `write`, which makes formulas and links of what looks like them."""
    if not text:
        return sheet.write_blank(row, column, None, style)
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own XML, and would not escape it.
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    return sheet.write_string(row, column, text, style)
