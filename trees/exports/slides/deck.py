"""A PowerPoint deck: the findings, charts and a tree that can be edited, and the segments as tables."""

from pptx.enum.text import PP_ALIGN
from pptx.util import Emu

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress
from trees.exports.contents import Contents, contents, without_statistics
from trees.exports.parts import parts, without_tests
from trees.exports.slides.charts import add_bars, add_lines
from trees.exports.slides.frame import Deck
from trees.exports.slides.shapes import FAINT, TEXT, emu, paint, write
from trees.exports.slides.tables import add_table
from trees.exports.slides.template import Template
from trees.reports import layout
from trees.reports.layout import TextLine, wrapped

MAX_NODES = 2_000  # some 400 slides, which nobody will show

_MOST_REDUCED = 0.85  # a node's text is then nearly 8 points
_FINDING_SIZES = (24, 21, 18, 15, 12)


def slides(
    result: Result,
    *,
    statistics: bool = True,
    template: Template | None = None,
    progress: Progress = no_progress,
) -> bytes:
    if len(result.tree.nodes) > MAX_NODES:
        raise InputError(
            f"Slides take a tree of at most {MAX_NODES:,} nodes, and this one has "
            f"{len(result.tree.nodes):,}. Grow a smaller tree, or take the report or the workbook."
        )
    said = contents(result, statistics=statistics)
    deck = Deck(said.title, said.base, template)
    _add_findings(deck, said)
    for section in said.leading:
        for chart in section.charts:
            progress("Drawing the charts", 0.05)
            if chart.categories:
                add_bars(deck, chart)
        if lines := [chart for chart in section.charts if not chart.categories]:
            add_lines(deck, section.headline, section.note, lines)
    _add_tree(deck, result if statistics else without_statistics(result), statistics, progress)
    progress("Writing the tables", 0.8)
    for section in (*said.leading, *said.closing):
        for table in section.tables[: section.on_slides]:
            if len(table.rows) > 1:
                add_table(deck, table.title, section.note, table)
    return deck.save()


def _add_findings(deck: Deck, said: Contents) -> None:
    """Each is its lead in bold, with its rule and its figures under it."""
    box = deck.content._replace(width=0.92 * deck.content.width)
    for size in (each * deck.scale for each in _FINDING_SIZES):
        blocks = [
            [
                TextLine(each.lead, True, deck.emphasis, size),
                TextLine(f"{each.rest}.", False, TEXT, 0.85 * size),
                *[TextLine(each.evidence, False, FAINT, 0.7 * size)] * bool(each.evidence),
            ]
            for each in said.findings
        ]
        lines = [line for block in blocks for line in block]
        height = sum(1.25 * line.size * len(wrapped(line.text, box.width, line.size)) for line in lines)
        if height + size * len(blocks) <= box.height:
            break
    shape = deck.add(said.title, "What the tree found").shapes.add_textbox(*map(emu, box[:4]))
    shape.name = "Findings"
    write(shape.text_frame, lines, PP_ALIGN.LEFT, font="")
    gap = min(2 * size, (box.height - height) / len(blocks))
    for paragraph, line in list(zip(shape.text_frame.paragraphs, lines, strict=True))[1:]:
        paragraph.space_before = emu(max(0, gap)) if line.bold else Emu(0)


def _add_tree(deck: Deck, result: Result, statistics: bool, progress: Progress) -> None:
    width, height = (each / deck.scale for each in deck.content[2:4])
    cut = parts(result, width / _MOST_REDUCED, height / _MOST_REDUCED, "slide", first=deck.n_slides + 2)
    if len(cut) > 1:
        drawing, caption = layout.overview(result, width)
        paint(deck.add("The whole tree", caption), drawing, deck.content, deck.scale)
    for i, part in enumerate(cut):
        progress("Drawing the tree", 0.1 + 0.7 * i / len(cut))
        drawing = part.drawing if statistics else without_tests(part.drawing)
        paint(deck.add(part.title, part.rule), drawing, deck.content, deck.scale)
