"""The presentation that a deck starts from: the user's template, or a plain one of our own."""

import re
import zipfile
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.oxml.ns import qn

from trees.base.errors import InputError
from trees.exports.formats import check_template_size
from trees.exports.sections import COLOURS
from trees.exports.slides.shapes import emu
from trees.reports.layout import INK, Box

# Unpacked, in bytes. XML is parsed, which takes many times its size in memory.
_MOST_UNPACKED, _MOST_XML = 200_000_000, 30_000_000
_TYPES = "[Content_Types].xml"
_TITLE_ONLY = 5  # among the layouts of python-pptx's template
_MARGINS = {PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER}
NOT_A_TEMPLATE = (
    "The template is not a PowerPoint file that can be read. Save it in PowerPoint as .pptx or .potx, "
    "without a password or macros."
)

Template = bytes | str | PathLike[str]


def plain() -> Any:
    """python-pptx's, widened to 1280 by 720 pixels, with one layout, and with our colours and font."""
    file: Any = Presentation()
    file.slide_width, file.slide_height = emu(1280), emu(720)
    kept, master = file.slide_layouts[_TITLE_ONLY], file.slide_master
    for layout in list(file.slide_layouts):
        if layout != kept:
            file.slide_layouts.remove(layout)
    for shape in (*kept.placeholders, *master.placeholders):
        if shape.placeholder_format.type in _MARGINS:
            shape.element.getparent().remove(shape.element)
    for shape, place in zip(master.placeholders, ((40, 20, 1200, 52), (40, 112, 1200, 560)), strict=True):
        shape.left, shape.top, shape.width, shape.height = map(emu, place)
        shape.text_frame.margin_left = shape.text_frame.margin_right = 0
    (style,) = master.element.xpath(".//p:titleStyle/a:lvl1pPr")
    style.set("algn", "l")
    style.find(qn("a:defRPr")).attrib.update({"sz": "2100", "b": "1"})
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    text = theme.blob.decode().replace('typeface="Calibri"', 'typeface="Arial"')
    for name, colour in (("dk1", INK), *((f"accent{i}", each) for i, each in enumerate(COLOURS, 1))):
        own = f'<a:{name}><a:srgbClr val="{colour[1:].upper()}"/></a:{name}>'
        text = re.sub(f"<a:{name}>.*?</a:{name}>", own, text, flags=re.S)
    theme._blob = text.encode()
    return file


def opened(template: Template) -> Any:
    """With its masters, layouts and theme, and without its slides."""
    content = template if isinstance(template, bytes) else _read(Path(template).expanduser())
    check_template_size(len(content))
    try:
        file: Any = Presentation(_as_presentation(content))
        _remove_slides(file)
    except InputError:
        raise
    except Exception as error:  # zipfile, lxml and python-pptx each have their own for a damaged file
        raise InputError(NOT_A_TEMPLATE, "template") from error
    return file


def best_layout(file: Any) -> Any:
    """Of those with a title near the top, that with the least art, and then the fewest places to fill."""
    width, height = file.slide_width / emu(1), file.slide_height / emu(1)

    def clutter(layout: Any) -> tuple[int, int, bool]:
        n_art = sum(
            box.y < 0.8 * height and box.bottom > 0.3 * height and box.width > 0.2 * width
            for box in art_of(layout)
        )
        kinds = [shape.placeholder_format.type for shape in layout.placeholders]
        return n_art, sum(kind not in _MARGINS for kind in kinds), layout.element.get("type") != "titleOnly"

    suitable = [
        layout
        for master in file.slide_masters
        for layout in master.slide_layouts
        if (title := title_of(layout)) is not None
        and None not in (title.left, title.top, title.width, title.height)
        and title.top + title.height < 0.4 * file.slide_height
        and title.width > 0.4 * file.slide_width
    ]
    if not suitable:
        raise InputError(
            "The template has no layout with a title across the top. Add one, such as Title Only.", "template"
        )
    return min(suitable, key=clutter)


def art_of(layout: Any) -> list[Box]:
    """Where the logos, bands and fixed texts are that its slides show."""
    sources = (
        [layout] if layout.element.get("showMasterSp") in ("0", "false") else [layout, layout.slide_master]
    )
    return [box_of(shape) for each in sources for shape in each.shapes if not shape.is_placeholder]


def box_of(shape: Any) -> Box:
    x, y, width, height = (
        (each or 0) / emu(1) for each in (shape.left, shape.top, shape.width, shape.height)
    )
    return Box(x, y, width, height)


def title_of(layout: Any) -> Any:
    return next((s for s in layout.placeholders if s.placeholder_format.type == PP_PLACEHOLDER.TITLE), None)


def _read(path: Path) -> bytes:
    try:
        check_template_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"The template {path} cannot be read: {error.strerror}.", "template") from error


def _as_presentation(content: bytes) -> BytesIO:
    """A .potx differs from a .pptx only in one content type, for which python-pptx refuses it."""
    copy = BytesIO()
    with zipfile.ZipFile(BytesIO(content)) as source, zipfile.ZipFile(copy, "w") as target:
        sizes = {each.filename: each.file_size for each in source.infolist()}
        n_xml = sum(size for name, size in sizes.items() if name.lower().endswith((".xml", ".rels")))
        if sum(sizes.values()) > _MOST_UNPACKED or n_xml > _MOST_XML:
            raise InputError("The template holds too much. Delete its slides, and try again.", "template")
        types = source.read(_TYPES).decode()
        types = types.replace(CONTENT_TYPE.PML_TEMPLATE_MAIN, CONTENT_TYPE.PML_PRESENTATION_MAIN)
        if CONTENT_TYPE.PML_PRESENTATION_MAIN not in types:
            raise InputError(NOT_A_TEMPLATE, "template")
        for name in sizes:
            target.writestr(name, types if name == _TYPES else source.read(name))
    return copy


def _remove_slides(file: Any) -> None:
    """With all that lists or pictures them, as they may be another client's."""
    for entry in file.element.xpath("p:sldIdLst/* | p:custShowLst | .//p:ext[*[local-name()='sectionLst']]"):
        entry.getparent().remove(entry)
    gone = (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES, RELATIONSHIP_TYPE.VIEW_PROPS)
    for relations in (file.part.rels, file.part.package._rels):
        for key, relation in list(relations.items()):
            if relation.reltype in (RELATIONSHIP_TYPE.SLIDE, *gone):
                relations.pop(key)
