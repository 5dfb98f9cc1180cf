"""A table on as many slides as it takes, evenly filled."""

from collections.abc import Sequence
from typing import Any

import wcwidth
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN

from trees.exports.slides.frame import Deck
from trees.exports.slides.shapes import STRIPE, TEXT, emu, fill, write
from trees.reports.layout import TextLine, wrapped
from trees.reports.tables import Cell, ReportTable

_FONT, _LEADING, _MARGIN, _PADDING = 14, 17, 6, 14
_LETTER = 0.66  # of the font's size, for broad fonts too
_NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


def add_table(deck: Deck, title: str, note: str, table: ReportTable) -> None:
    header = [
        Cell(f"{group.heading} {name}".strip(), kind="words" if group.words else "number")
        for group in table.groups
        for name in group.columns
    ]
    widths = _widths(header, table, deck.content.width / deck.scale)
    head = [_Cell(cell, width, 3) for cell, width in zip(header, widths, strict=True)]
    room = deck.content.height / deck.scale - _height(head)
    most_lines = max(1, int((room / 3 - _PADDING) / _LEADING))  # so that any three rows fit a slide
    rows = [[_Cell(*each, most_lines) for each in zip(row, widths, strict=True)] for row in table.rows]
    pages = paged(list(map(_height, rows)), room)
    for i, page in enumerate(pages, 1):
        slide = deck.add(numbered(title, i, len(pages)), note)
        _tabulate(deck, slide, widths, [head, *(rows[row] for row in page)])


def numbered(title: str, page: int, n_pages: int) -> str:
    return f"{title} ({page} of {n_pages})" if n_pages > 1 else title


def paged(heights: Sequence[float], room: float) -> list[range]:
    """The rows of each page: as few pages as leave no row alone, and those evenly filled.

    Any three rows must fit the room.
    """
    # For the rows before each position, the best (number of pages, sum of squared heights, last start).
    best: dict[int, tuple[int, float, int]] = {0: (0, 0, 0)}
    for end in range(2, len(heights) + 1):
        used, ways = heights[end - 1], []
        for start in reversed(range(end - 1)):
            used += heights[start]
            if used > room and end - start > 3:
                break
            if start in best:
                ways.append((best[start][0] + 1, best[start][1] + used**2, start))
        best[end] = min(ways)
    pages, end = [], len(heights)
    while end:
        start = best[end][2] if end in best else 0
        pages.append(range(start, end))
        end = start
    return pages[::-1]


class _Cell:
    def __init__(self, cell: Cell, width: float, most_lines: int) -> None:
        lines = wrapped(cell.text, width - 2 * _MARGIN, _FONT, most_lines)
        self.n_lines, self.is_words = len(lines), cell.kind == "words"
        # Text is left to flow, unless it has a word that PowerPoint would break at any letter.
        flows = " ".join(lines).removesuffix("…") in " ".join(cell.text.split())
        self.paragraphs = [" ".join(lines) or " "] if flows else lines  # a space keeps the row's size


def _height(row: Sequence[_Cell]) -> float:
    return max(cell.n_lines for cell in row) * _LEADING + _PADDING


def _widths(header: list[Cell], table: ReportTable, room: float) -> list[float]:
    """Each column has room for its longest word. What is left goes to those whose text is longer."""

    def width(texts: list[str]) -> float:
        return _LETTER * _FONT * max(map(wcwidth.width, texts), default=0) + 2 * _MARGIN + 8

    columns = [[cell.text for cell in column] for column in zip(header, *table.rows, strict=True)]
    least = [min(room / 4, width(" ".join(column).split())) for column in columns]
    if sum(least) > room:
        return [each * room / sum(least) for each in least]
    lacking = [max(1, min(room, width(column)) - own) for column, own in zip(columns, least, strict=True)]
    return [own + (room - sum(least)) * lack / sum(lacking) for own, lack in zip(least, lacking, strict=True)]


def _tabulate(deck: Deck, slide: Any, widths: list[float], rows: list[list[_Cell]]) -> None:
    scale = deck.scale
    grid = slide.shapes.add_table(len(rows), len(widths), *map(emu, deck.content[:4])).table
    grid._tbl.tblPr[0].text = _NO_TABLE_STYLE
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = emu(width * scale)
    for i, (row, cells) in enumerate(zip(grid.rows, rows, strict=True)):
        row.height = emu(_height(cells) * scale)
        for shape, cell in zip(row.cells, cells, strict=True):
            lines = [TextLine(text, not i, TEXT if i else deck.ink_on(0), _FONT) for text in cell.paragraphs]
            write(shape.text_frame, lines, PP_ALIGN.LEFT if cell.is_words else PP_ALIGN.RIGHT, scale, font="")
            shape.margin_left = shape.margin_right = emu(_MARGIN * scale)
            shape.margin_top = shape.margin_bottom = emu(4 * scale)
            shape.vertical_anchor = MSO_ANCHOR.MIDDLE
            fill(shape._tc.tcPr, "accent1" if not i else "" if i % 2 else STRIPE)
