"""A Drawing on a slide: a group of shapes for each node, joined by connectors that follow when it moves."""

from collections.abc import Sequence
from typing import Any

from lxml.etree import SubElement
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Emu

from trees.exports.files.layout import LEADING, PADDING, RULE, Box, Drawing, Line
from trees.exports.terminal.text import printable

_MOST_ENLARGED = 1.45
_TOP, _BOTTOM = 0, 2  # a rectangle's connection sites
_QUARTER_TURN = 5_400_000


def emu(pixels: float) -> Emu:
    return Emu(round(pixels * 9525))


def fill(shape: Any, colour: str) -> None:
    if colour:
        shape.fill.solid()
        shape.fill.fore_color.rgb = _rgb(colour)
    else:
        shape.fill.background()


def _rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:])


def write(frame: Any, lines: Sequence[Line], align: PP_ALIGN, scale: float = 1) -> None:
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    for i, line in enumerate(lines):
        paragraph = frame.add_paragraph() if i else frame.paragraphs[0]
        paragraph.alignment = align
        text = "\t".join([printable(line.text), *(figure for figure, _ in line.figures)])
        for piece, colour in (("■ ", line.swatch), (text, line.colour)):
            if colour:
                run = paragraph.add_run()
                run.text, font = piece, run.font
                font.name, font.bold, font.size = "Arial", line.bold, max(emu(line.size * scale), emu(2))
                font.color.rgb = _rgb(colour)


def paint(slide: Any, drawing: Drawing, area: Box) -> None:
    scale = min(area.width / drawing.width, area.height / drawing.height, _MOST_ENLARGED)
    left = area.middle - drawing.width * scale / 2
    top = area.y + (area.height - drawing.height * scale) / 3
    shapes = []
    for card in drawing.cards:
        own = []
        for box in card.boxes:
            place = (left + box.x * scale, top + box.y * scale, box.width * scale, box.height * scale)
            own.append(slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *map(emu, place)))
            _style(own[-1], box, scale)
        slide.shapes.add_group_shape(own).name = f"Node {card.node.id}"
        shapes.append(own)
        if card.parent is not None:
            start, across, end = drawing.fork(card)
            _connect(slide, shapes[card.parent][-1], own[0], (across - start.bottom) / (end.y - start.bottom))


def _plain(shape: Any) -> None:
    """Without the theme's shadow and gradient."""
    shape._element.remove(shape._element.find(qn("p:style")))


def _style(shape: Any, box: Box, scale: float) -> None:
    _plain(shape)
    fill(shape, box.fill)
    fill(shape.line, box.stroke)
    shape.line.width = emu(1)
    if not box.lines:
        return
    frame = shape.text_frame
    write(frame, box.lines, PP_ALIGN.LEFT if box.inset else PP_ALIGN.CENTER, scale)
    if box.inset:
        frame.vertical_anchor = MSO_ANCHOR.TOP
        frame.margin_left, frame.margin_top = emu(box.inset * scale), emu(PADDING * scale)
    for paragraph, line in zip(frame.paragraphs, box.lines, strict=True):
        paragraph.line_spacing = emu(LEADING * scale)
        if line.figures:
            stops = SubElement(paragraph._p.get_or_add_pPr(), qn("a:tabLst"))
            for _, end in line.figures:
                SubElement(stops, qn("a:tab"), pos=str(int(emu((end - box.inset) * scale))), algn="r")


def _connect(slide: Any, parent: Any, child: Any, bend: float) -> None:
    """`bend` is how far down the connector turns, from 0 to 1."""
    connector = slide.shapes.add_connector(MSO_CONNECTOR.ELBOW, 0, 0, 0, 0)
    connector.begin_connect(parent, _BOTTOM)
    connector.end_connect(child, _TOP)
    _plain(connector)
    fill(connector.line, RULE)
    connector.line.width = emu(1.25)
    # An elbow starts sideways. Turned by a quarter about its centre, it starts downwards.
    across, down = connector.end_x - connector.begin_x, connector.end_y - connector.begin_y
    x, y = connector.begin_x + across // 2, connector.begin_y + down // 2
    connector.left, connector.top = x - down // 2, y - abs(across) // 2
    connector.width, connector.height = down, abs(across)
    properties = connector._element.spPr
    properties.xfrm.attrib.clear()
    properties.xfrm.set("rot", str(3 * _QUARTER_TURN if across > 0 else _QUARTER_TURN))
    properties.xfrm.set("flipH", str(int(across > 0)))
    adjustments = properties.find(qn("a:prstGeom")).find(qn("a:avLst"))
    SubElement(adjustments, qn("a:gd"), name="adj1", fmla=f"val {round(100_000 * bend)}")
