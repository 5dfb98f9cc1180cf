"""A Drawing on a slide: a group of shapes for each node, joined by connectors that follow when it moves."""

from collections.abc import Sequence
from typing import Any

from lxml.etree import SubElement
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Emu

from trees.base.wording import printable
from trees.reports.layout import LEADING, PADDING, RULE, Box, Drawing, TextLine

# Colours of the theme, so that they follow a template, be it light or dark. A percentage is the opacity.
TEXT, FAINT, GREY, GRID, STRIPE = "tx1", "tx1 70", "tx1 35", "tx1 12", "tx1 5"
_MOST_ENLARGED = 1.45
_TOP, _BOTTOM = 0, 2  # a rectangle's connection sites
_QUARTER_TURN = 5_400_000


def emu(pixels: float) -> Emu:
    return Emu(round(pixels * 9525))


def _add(parent: Any, tag: str, **attributes: object) -> Any:
    """python-pptx's properties search for each element's place, which takes most of a large deck's time."""
    return SubElement(parent, qn(f"a:{tag}"), {name: str(value) for name, value in attributes.items()})


def fill(properties: Any, colour: str) -> None:
    """Appends to an element, which must not yet have the children that follow a fill."""
    if colour.startswith("#"):
        _add(_add(properties, "solidFill"), "srgbClr", val=colour[1:].upper())
    elif colour:
        name, _, opacity = colour.partition(" ")
        themed = _add(_add(properties, "solidFill"), "schemeClr", val=name)
        if opacity:
            _add(themed, "alpha", val=1000 * int(opacity))
    else:
        _add(properties, "noFill")


def write(
    frame: Any, lines: Sequence[TextLine], align: PP_ALIGN, scale: float = 1, font: str = "Arial"
) -> None:
    """The font of a drawing is the one that it was measured for. Without one, text has the theme's."""
    body = frame._txBody
    body.clear_content()
    body.bodyPr.attrib.update({"wrap": "square", "lIns": "0", "rIns": "0", "tIns": "0", "bIns": "0"})
    frame.auto_size = MSO_AUTO_SIZE.NONE
    for line in lines:
        paragraph = _add(body, "p")
        _add(paragraph, "pPr", algn=align.xml_value)
        text = "\t".join([printable(line.text), *(figure for figure, _ in line.figures)])
        size = max(emu(line.size * scale), emu(2)).centipoints
        for piece, colour in (("■ ", line.swatch), (text, line.colour)):
            if colour:
                run = _add(paragraph, "r")
                style = _add(run, "rPr", b=int(line.bold), sz=size)
                fill(style, colour)
                if font:
                    _add(style, "latin", typeface=font)
                _add(run, "t")
                run.text = piece


def paint(slide: Any, drawing: Drawing, area: Box, slide_scale: float) -> None:
    scale = min(area.width / drawing.width, area.height / drawing.height, _MOST_ENLARGED * slide_scale)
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
            start, across, end = drawing.link(card)
            _connect(slide, shapes[card.parent][-1], own[0], (across - start.bottom) / (end.y - start.bottom))


def _outline(shape: Any, colour: str, width: float) -> None:
    """It replaces the theme's style, which has a shadow and a gradient."""
    fill(_add(shape._element.spPr, "ln", w=int(emu(width))), colour)
    shape._element.remove(shape._element.find(qn("p:style")))


def _style(shape: Any, box: Box, scale: float) -> None:
    fill(shape._element.spPr, box.fill)
    _outline(shape, box.stroke, 1)
    if not box.lines:
        return
    frame = shape.text_frame
    # Text outside a filled box stands on the template's background.
    lines = [each if box.fill else each._replace(colour=TEXT if each.bold else FAINT) for each in box.lines]
    write(frame, lines, PP_ALIGN.LEFT if box.inset else PP_ALIGN.CENTER, scale)
    if box.inset:
        frame.vertical_anchor = MSO_ANCHOR.TOP
        frame.margin_left, frame.margin_top = emu(box.inset * scale), emu(PADDING * scale)
    for paragraph, line in zip(frame.paragraphs, box.lines, strict=True):
        properties = paragraph._p[0]
        _add(_add(properties, "lnSpc"), "spcPts", val=emu(LEADING * scale).centipoints)
        if line.figures:
            stops = _add(properties, "tabLst")
            for _, end in line.figures:
                _add(stops, "tab", pos=int(emu((end - box.inset) * scale)), algn="r")


def _connect(slide: Any, parent: Any, child: Any, bend: float) -> None:
    """`bend` is how far down the connector turns, from 0 to 1."""
    connector = slide.shapes.add_connector(MSO_CONNECTOR.ELBOW, 0, 0, 0, 0)
    connector.begin_connect(parent, _BOTTOM)
    connector.end_connect(child, _TOP)
    _outline(connector, RULE, 1.25)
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
    _add(adjustments, "gd", name="adj1", fmla=f"val {round(100_000 * bend)}")
