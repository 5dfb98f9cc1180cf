"""A PowerPoint deck: the tree as shapes that can be edited, and the segments as tables."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress
from trees.exports import about
from trees.exports.parts import parts
from trees.exports.slide_shapes import emu, fill, paint, write
from trees.reports import layout, wording
from trees.reports.layout import ACCENT, INK, MUTED, WHITE, Box, TextLine, wrapped
from trees.reports.tables import Cell, ReportTable

MAX_NODES = 2_000  # some 400 slides, which nobody will show

# In pixels, of which a widescreen slide has 1280 by 720.
_WIDTH, _HEIGHT = 1280, 720
_TITLE, _NOTE = Box(40, 24, 1200, 44), Box(40, 68, 1200, 40)
_CONTENT, _FOOTER = Box(40, 112, 1200, 560), Box(40, 686, 1200, 20)
_MOST_REDUCED = 0.85  # a node's text is then nearly 8 points
_TITLE_ONLY = 5  # among the layouts of python-pptx's template
_TABLE_FONT, _TABLE_LEADING, _CELL_MARGIN = 14, 17, 6
_MOST_LINES = 12  # in a cell
_NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


def slides(result: Result, progress: Progress = no_progress) -> bytes:
    if len(result.tree.nodes) > MAX_NODES:
        raise InputError(
            f"Slides take a tree of at most {MAX_NODES:,} nodes, and this one has "
            f"{len(result.tree.nodes):,}. Grow a smaller tree, or take the report or the workbook."
        )
    deck = _Deck(f"{about.title(result)} · {about.subtitle(result)}")
    cut = parts(result, _CONTENT.width / _MOST_REDUCED, _CONTENT.height / _MOST_REDUCED, "slide", first=2)
    if len(cut) == 1:
        paint(deck.add(about.title(result), about.subtitle(result)), cut[0].drawing, _CONTENT)
    else:
        drawing, caption = layout.overview(result, _CONTENT.width)
        paint(deck.add(about.title(result), f"{about.subtitle(result)}. {caption}"), drawing, _CONTENT)
        for i, part in enumerate(cut):
            progress("Drawing the tree", i / len(cut))
            paint(deck.add(part.title, part.rule), part.drawing, _CONTENT)
    table = about.segments(result)
    widths = _widths(table)
    pages = list(_pages(table, widths))
    note = f"For {about.subject(result)}. {wording.missing_note(result.tree, result.settings)}".strip()
    for i, rows in enumerate(pages, 1):
        title = f"Segments ({i} of {len(pages)})" if len(pages) > 1 else "Segments"
        _tabulate(deck.add(title, note), table, widths, rows)
    file = BytesIO()
    deck.file.save(file)
    return file.getvalue()


class _Deck:
    def __init__(self, footer: str) -> None:
        self.file: Any = Presentation()
        self.file.slide_width, self.file.slide_height = emu(_WIDTH), emu(_HEIGHT)
        properties = self.file.core_properties
        properties.title = properties.last_modified_by = properties.comments = ""
        self.footer = wrapped(footer, _FOOTER.width - 60, 11, 1)[0]
        # The template is for narrower slides, so only the layout that is refitted here is kept.
        self.layout = self.file.slide_layouts[_TITLE_ONLY]
        for other in list(self.file.slide_layouts):
            if other != self.layout:
                self.file.slide_layouts.remove(other)
        title = self.layout.placeholders[0]
        title.left, title.top, title.width, title.height = map(emu, _TITLE[:4])

    def add(self, title: str, note: str) -> Any:
        slide = self.file.slides.add_slide(self.layout)
        heading = TextLine(wrapped(title, _TITLE.width, 28, 1)[0], True, INK, 28)
        write(slide.shapes.title.text_frame, [heading], PP_ALIGN.LEFT)
        number = str(len(self.file.slides))
        for box, text, size, align in (
            (_NOTE, " ".join(wrapped(note, _NOTE.width, 14, 2)), 14, PP_ALIGN.LEFT),
            (_FOOTER._replace(width=_FOOTER.width - 60), self.footer, 11, PP_ALIGN.LEFT),
            (_FOOTER._replace(x=_FOOTER.x + _FOOTER.width - 60, width=60), number, 11, PP_ALIGN.RIGHT),
        ):
            frame = slide.shapes.add_textbox(*map(emu, box[:4])).text_frame
            write(frame, [TextLine(text, colour=MUTED, size=size)], align)
        return slide


def _header(table: ReportTable) -> list[Cell]:
    return [
        Cell(f"{group.heading} {name}".strip(), kind="words" if group.words else "number")
        for group in table.groups
        for name in group.columns
    ]


def _widths(table: ReportTable) -> list[float]:
    """Each column as wide as its text, up to a point; the longest takes what is left."""
    lengths = [
        max(len(cell.text) for cell in column) for column in zip(_header(table), *table.rows, strict=True)
    ]
    widths = [min(220, 0.75 * _TABLE_FONT * length + 24) for length in lengths]
    widths[lengths.index(max(lengths))] += _CONTENT.width - sum(widths)
    return widths


def _cell_lines(cell: Cell, width: float) -> list[str]:
    return wrapped(cell.text, width - 2 * _CELL_MARGIN, _TABLE_FONT, _MOST_LINES)


def _height(row: Sequence[Cell], widths: list[float]) -> float:
    return max(len(_cell_lines(*each)) for each in zip(row, widths, strict=True)) * _TABLE_LEADING + 14


def _pages(table: ReportTable, widths: list[float]) -> Iterator[list[Sequence[Cell]]]:
    room = _CONTENT.height - _height(_header(table), widths)
    page: list[Sequence[Cell]] = []
    used = 0.0
    for row in table.rows:
        height = _height(row, widths)
        if used + height > room:
            yield page
            page, used = [], 0
        page.append(row)
        used += height
    yield page


def _tabulate(slide: Any, table: ReportTable, widths: list[float], body: list[Sequence[Cell]]) -> None:
    rows = [_header(table), *body]
    grid = slide.shapes.add_table(len(rows), len(widths), *map(emu, _CONTENT[:4])).table
    grid._tbl.tblPr[0].text = _NO_TABLE_STYLE
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = emu(width)
    for i, (row, cells) in enumerate(zip(grid.rows, rows, strict=True)):
        row.height = emu(_height(cells, widths))
        for shape, cell, width in zip(row.cells, cells, widths, strict=True):
            lines = _cell_lines(cell, width)
            text = " ".join(lines) if len(lines) == _MOST_LINES else cell.text or " "  # to keep its size
            align = PP_ALIGN.LEFT if cell.kind == "words" else PP_ALIGN.RIGHT
            write(shape.text_frame, [TextLine(text, not i, INK if i else WHITE, _TABLE_FONT)], align)
            shape.margin_left = shape.margin_right = emu(_CELL_MARGIN)
            shape.vertical_anchor = MSO_ANCHOR.MIDDLE
            fill(shape._tc.tcPr, ACCENT if not i else WHITE if i % 2 else "#f3f6f9")
