"""What every slide has: a title, a note under it, the base and a number, wherever its template has room."""

from io import BytesIO
from typing import Any

from lxml import etree
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn

from trees.base.errors import InputError
from trees.base.wording import printable
from trees.exports.slides import template as templates
from trees.exports.slides.shapes import FAINT, TEXT, emu, write
from trees.exports.slides.template import NOT_A_TEMPLATE, Template
from trees.reports.layout import Box, TextLine, wrapped

# In pixels, on a slide that is 720 high.
_TITLE_SIZES = (28, 24, 20, 17)
_NOTE_SIZE, _NOTE_HEIGHT = 14, 40
_BASE_SIZE, _BASE_HEIGHT, _NUMBER_WIDTH = 11, 30, 50
_MARGIN = 40


class Deck:
    """Slides in the making. Sizes of text are to be multiplied by `scale`, as templates differ in size."""

    def __init__(self, title: str, base: str, template: Template | None) -> None:
        self.file = templates.plain() if template is None else templates.opened(template)
        try:
            self._measure()
        except (AttributeError, KeyError, TypeError, ZeroDivisionError, etree.LxmlError) as error:
            raise InputError(NOT_A_TEMPLATE, "template") from error
        self._base = base
        self.emphasis = "accent1" if template is None else TEXT  # an accent may be faint on its background
        properties = self.file.core_properties
        properties.title = printable(title)[:255]
        properties.author = properties.last_modified_by = properties.comments = ""

    def _measure(self) -> None:
        self._layout = layout = templates.best_layout(self.file)
        width, height = self.file.slide_width / emu(1), self.file.slide_height / emu(1)
        self.scale: float = min(width / 960, height / 720)
        shape = templates.title_of(layout)
        self._title = title = templates.box_of(shape)
        margin = _MARGIN * self.scale
        left = max(margin / 2, title.x + _inset(layout) / emu(1))
        right = min(width - margin / 2, max(title.x + title.width, width - left))
        # Logos and bands: those low on the slide end the room, and those just under the title start it.
        art = [box for box in templates.art_of(layout) if box.x < right and box.x + box.width > left]
        top = max([title.bottom, *(box.bottom for box in art if box.bottom < 0.3 * height)])
        bottom = min([height - margin / 4, *(box.y for box in art if box.y > 0.8 * height)])
        note, base = _NOTE_HEIGHT * self.scale, _BASE_HEIGHT * self.scale
        self._note = Box(left, top + 4 * self.scale, right - left, note)
        self._foot = Box(left, bottom - base - 4 * self.scale, right - left, base)
        self.content = Box(left, self._note.bottom, right - left, self._foot.y - self._note.bottom)
        theme = etree.fromstring(
            layout.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob,
            etree.XMLParser(resolve_entities=False),
        )
        found = (theme.find(f".//{qn(f'a:accent{i}')}/{qn('a:srgbClr')}") for i in range(1, 7))
        self._accents = ["000000" if each is None else each.get("val", "") for each in found]

    def ink_on(self, accent: int) -> str:
        """The colour of text that can be read on one of the theme's six, counted from 0."""
        try:
            red, green, blue = bytes.fromhex(self._accents[accent])
        except ValueError:
            return "#ffffff"
        return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 150 else "#ffffff"

    @property
    def n_slides(self) -> int:
        return len(self.file.slides)

    def add(self, title: str, note: str = "") -> Any:
        slide = self.file.slides.add_slide(self._layout)
        for shape in list(slide.placeholders):
            if shape != slide.shapes.title:
                shape.element.getparent().remove(shape.element)
        self._head(slide.shapes.title.text_frame, title)
        number = _NUMBER_WIDTH * self.scale
        self._text(slide, "Note", self._note, note, _NOTE_SIZE, PP_ALIGN.LEFT)
        base = self._foot._replace(width=self._foot.width - number)
        self._text(slide, "Base", base, self._base, _BASE_SIZE, PP_ALIGN.LEFT)
        corner = self._foot._replace(x=base.x + base.width, width=number)
        frame = self._text(slide, "Number", corner, str(self.n_slides), _BASE_SIZE, PP_ALIGN.RIGHT)
        # A field, which stays right when slides are moved.
        run = frame.paragraphs[0].runs[0]._r
        run.tag = qn("a:fld")
        run.attrib.update({"id": "{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}", "type": "slidenum"})
        return slide

    def save(self) -> bytes:
        file = BytesIO()
        self.file.save(file)
        return file.getvalue()

    def _head(self, frame: Any, title: str) -> None:
        """In the template's font and colour, at the largest size at which it fits."""
        for size in (each * self.scale for each in _TITLE_SIZES):
            most = max(1, int(self._title.height / (1.3 * size)))
            lines = wrapped(title, 0.94 * self._title.width, size, most)
            if not lines[-1].endswith("…"):
                break
        frame.text = " ".join(lines)
        for run in frame.paragraphs[0].runs:
            run.font.size = emu(size)

    def _text(self, slide: Any, name: str, box: Box, text: str, size: float, align: PP_ALIGN) -> Any:
        if not text:
            return None
        shape = slide.shapes.add_textbox(*map(emu, box[:4]))
        shape.name, size = name, size * self.scale
        if len(wrapped(text, box.width, size)) > 2:
            size *= 0.85
        line = TextLine(" ".join(wrapped(text, 1.1 * box.width, size, 2)), colour=FAINT, size=size)
        write(shape.text_frame, [line], align, font="")
        shape.text_frame.vertical_anchor = MSO_ANCHOR.TOP if name == "Note" else MSO_ANCHOR.BOTTOM
        return shape.text_frame


def _inset(layout: Any) -> int:
    """Of the title's text, so that the rest lines up with it."""
    path = ".//p:sp[p:nvSpPr//p:ph/@type='title']//a:bodyPr/@lIns"
    return int([*layout.element.xpath(path), *layout.slide_master.element.xpath(path), 91_440][0])
